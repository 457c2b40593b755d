#include "render/text/speculate.h"

#include "analysis/speculation/forecast.h"
#include "base/cxx_names.h"
#include "render/text/table.h"
#include "render/words.h"

enum { WIDEST_NAME = 50 };

/* Smaller gains are not worth a line. */
#define LEAST_SHARE 0.0005

char *unknown_text(const char *symbol)
{
    g_autofree char *bare = name_without_template_arguments(name_abridged(symbol_name(symbol, false)));
    return printable_within(*symbol ? bare : "a call through a pointer", WIDEST_NAME);
}

static char *percent_text(double part, double whole)
{
    return g_strdup_printf("%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

static char *call_text(const Function *caller, const Function *callee)
{
    g_autofree char *from = name_title(caller->short_name), *to = name_title(callee->short_name);
    return g_strconcat(from, " → ", to, NULL);
}

static char *site_text(const MemorySite *site)
{
    return site->function ? place_text(site_position(site)) : g_strdup("a system header");
}

static double cycles_of(const Speculation *speculation)
{
    return (double)speculation->totals[STRATEGY_SQUASH_ALWAYS].cycles;
}

static void print_strategies(const Console *console, const Speculation *speculation)
{
    Table *table = table_new((const char *const[]){"strategy", ">speed-up", ">spawns", ">squashes", NULL});
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++)
        table_add(table, (char *[]){g_strdup(strategy_names[strategy]),
                                    g_strdup_printf("%.2f×", speculation_speedup(speculation, strategy)),
                                    grouped(speculation->totals[strategy].spawns),
                                    grouped(speculation->totals[strategy].squashes)});
    table_finish(console, table, NULL);
}

static void print_site(const Console *console, const Speculation *speculation, const SpawnSite *site, double cycles)
{
    g_autofree char *share = percent_text(cycles, cycles_of(speculation)), *place = site_text(site->call);
    g_autofree char *call = call_text(site->call->function, site->callee), *spawns = counted(site->spawns, "call"),
                    *length = grouped(site->cycles / site->spawns);
    fprintf(console->stream, "%7s  %s%s%s  %s%s%s  %s of about %s cycles\n", share, console->strong, call,
            console->plain, console->accent, place, console->plain, spawns, length);
    if (site->conflict.times) {
        const char *name = conflict_variable(&site->conflict);
        g_autofree char *variable = printable(*name ? name : "memory"), *squashes = grouped(site->squashes);
        g_autofree char *write = site_text(site->conflict.write), *read = site_text(site->conflict.read);
        fprintf(console->stream, "         %s%s squash%s%s%s: %s is written at %s and read at %s\n", console->bad,
                squashes, site->squashes == 1 ? "" : "es", console->plain,
                site->conflict.times < site->squashes ? ", most often so" : "", variable, write, read);
    }
    g_autofree char *unknown = site->unknown && site->gain > 0 ? unknown_text(site->unknown) : NULL;
    if (unknown)
        fprintf(console->stream, "         %sunknown: %s has no probes, and may hide a conflict%s\n", console->faint,
                unknown, console->plain);
}

static double cycles_squashed(const SpawnSite *site)
{
    return (double)site->cycles * (double)site->squashes / (double)site->spawns;
}

static int most_squashed_first(const void *left, const void *right)
{
    return COMPARE(cycles_squashed(*(SpawnSite *const *)right), cycles_squashed(*(SpawnSite *const *)left));
}

static void print_sites(const Console *console, const Speculation *speculation, guint most)
{
    g_autoptr(GPtrArray) gaining = g_ptr_array_new(), blocked = g_ptr_array_new();
    for (guint i = 0; i < speculation->sites->len; i++) {
        SpawnSite *site = speculation->sites->pdata[i];
        if ((double)site->gain > LEAST_SHARE * cycles_of(speculation))
            g_ptr_array_add(gaining, site);
        else if (site->squashes)
            g_ptr_array_add(blocked, site);
    }
    g_ptr_array_sort(blocked, most_squashed_first);
    fputs(gaining->len
              ? "\nCalls that could run beside what follows them, with the share of the run that each would save:\n"
              : "\nNo call would gain anything by running beside what follows it.\n",
          console->stream);
    for (guint i = 0; i < MIN(gaining->len, most); i++)
        print_site(console, speculation, gaining->pdata[i], (double)((const SpawnSite *)gaining->pdata[i])->gain);
    print_rest(console, gaining->len, most, "--all");
    if (blocked->len)
        fputs("\nCalls that a conflict holds back, with the share of the run that is spent in them, at each level of "
              "any recursion:\n",
              console->stream);
    for (guint i = 0; i < MIN(blocked->len, most); i++)
        print_site(console, speculation, blocked->pdata[i],
                   MIN(cycles_squashed(blocked->pdata[i]), cycles_of(speculation)));
    print_rest(console, blocked->len, most, "--all");
}

void speculation_print(const Console *console, const Speculation *speculation, guint most)
{
    g_autofree char *cycles = counted(speculation->totals[STRATEGY_SQUASH_ALWAYS].cycles, "cycle"),
                    *threshold = counted(speculation->machine.threshold, "cycle"),
                    *cores = counted(speculation->machine.cores, "core");
    fprintf(console->stream, "%sSimulated %s on %s%s, with a spawn at calls of %s or more.\n", console->strong, cycles,
            speculation->machine.cores ? cores : "unlimited cores", console->plain, threshold);
    if (speculation->threads > 1)
        fprintf(console->stream, "Its %u threads were analysed one by one, and their times added up.\n",
                speculation->threads);
    print_strategies(console, speculation);
    if (speculation->sites->len)
        print_sites(console, speculation, most);
    else
        fputs("\nNo call that returned ran that long. Try a lower --threshold.\n", console->stream);
    fputs("\nThis holds for the inputs that were run. Others may conflict where these did not.\n", console->stream);
}

static void print_validation(const Console *console, const Training *training)
{
    Table *table =
        table_new((const char *const[]){"program", ">spawns", ">squashed", ">accuracy", ">balanced", ">squash-always",
                                        ">commit-always", ">random", ">intelligent", ">oracle", NULL});
    for (guint i = 0; i < training->programs->len; i++) {
        const TrainingProgram *program = &g_array_index(training->programs, TrainingProgram, i);
        const StrategyTotals *all = &program->speculation->totals[STRATEGY_COMMIT_ALWAYS];
        char *cells[5 + STRATEGY_COUNT] = {
            printable(program->name), grouped(all->spawns), percent_text((double)all->squashes, (double)all->spawns),
            percent_text(program->speculation->accuracy, 1), percent_text(program->speculation->balanced_accuracy, 1)};
        for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++)
            cells[5 + strategy] = g_strdup_printf("%.2f×", speculation_speedup(program->speculation, strategy));
        table_add(table, cells);
    }
    table_finish(console, table, "Each program, with rules learnt from the others alone");
}

static void print_ranking(const Console *console, const Training *training)
{
    fputs("\nFeatures by mRMR, with the number of programs in which each is chosen by itself:\n ", console->stream);
    for (guint i = 0; i < training->ranking->len; i++) {
        const unsigned feature = g_array_index(training->ranking, Relevance, i).feature;
        g_autofree char *name = feature_name(feature);
        fprintf(console->stream, " %s (%u)", name, training_times_chosen(training, feature));
    }
    fputc('\n', console->stream);
}

void training_print(const Console *console, const Training *training, guint most_rules)
{
    g_autofree char *rules = counted(training->rules->len, "rule");
    fprintf(console->stream, "%sLearnt %s from %u programs%s, in %.2f s. A prime marks the callee's patterns.\n",
            console->strong, rules, training->programs->len, console->plain, training->seconds);
    print_validation(console, training);
    print_ranking(console, training);
    Table *table = table_new((const char *const[]){"fate", ">support", ">confidence", "if", NULL});
    for (guint i = 0; i < MIN(training->rules->len, most_rules); i++) {
        const Rule *rule = &g_array_index(training->rules, Rule, i);
        table_add(table, (char *[]){g_strdup(spawn_fate_names[rule->fate]), percent_text(rule->support, 1),
                                    percent_text(rule->confidence, 1), rule_condition(rule)});
    }
    table_finish(console, table, NULL);
    print_rest(console, training->rules->len, most_rules, "--all");
}

void forecasts_print(const Console *console, const GArray *forecasts, guint most)
{
    guint commits = 0;
    Table *table = table_new((const char *const[]){"guess", "call", "place", ">in training", "rule", NULL});
    for (guint i = 0; i < forecasts->len; i++) {
        const Forecast *one = &g_array_index(forecasts, Forecast, i);
        const Rule *rule = one->prediction.rule;
        commits += one->prediction.fate == FATE_COMMIT;
        if (i < most)
            table_add(table,
                      (char *[]){g_strdup(spawn_fate_names[one->prediction.fate]), call_text(one->caller, one->callee),
                                 place_text(one->at), rule ? percent_text(rule->confidence, 1) : g_strdup("-"),
                                 rule ? rule_condition(rule) : g_strdup("none applies")});
    }
    g_autofree char *calls = counted(forecasts->len, "call");
    fprintf(console->stream, "%sOf %s that could run long, %u may be worth a spawn.%s\n", console->strong, calls,
            commits, console->plain);
    table_finish(console, table, NULL);
    print_rest(console, forecasts->len, most, "--all");
    fputs("\nThese are guesses, from the code alone.\nA run with --footpath-mode=memory finds the "
          "conflicts.\n",
          console->stream);
}

void patterns_print(const Console *console, const GPtrArray *functions, guint most)
{
    Table *table = table_new((const char *const[]){"function", "place", "nano-patterns", NULL});
    for (guint i = 0; i < MIN(functions->len, most); i++) {
        const Function *function = ((const FunctionProfile *)functions->pdata[i])->function;
        GString *names = g_string_new("");
        for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
            if (function->patterns >> pattern & 1)
                g_string_append_printf(names, "%s%s", names->len ? " " : "", pattern_names[pattern]);
        table_add(table, (char *[]){function_title(function), place_text(function->at), g_string_free(names, false)});
    }
    table_finish(console, table, NULL);
    print_rest(console, functions->len, most, "--all");
}
