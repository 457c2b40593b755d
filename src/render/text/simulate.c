#include "render/text/simulate.h"

#include "render/text/table.h"
#include "render/words.h"

enum { WIDEST_CONDITION = 64 };

static void print_predictors(const Console *console, const Simulation *simulation)
{
    const PredictorScore total = simulation_total(simulation);
    const PredictorSizes sizes = simulation->predictor_sizes;
    g_autofree char *branches = counted(total.executions, "two-way decision");
    fprintf(console->stream,
            "%sOf %s, a two-bit predictor misses %.1f%%, a two-level one %.1f%% and gshare %.1f%%.%s\n",
            console->strong, branches, percent_of(total.mispredicted[PREDICTOR_TWO_BIT], total.executions),
            percent_of(total.mispredicted[PREDICTOR_TWO_LEVEL], total.executions),
            percent_of(total.mispredicted[PREDICTOR_GSHARE], total.executions), console->plain);
    fputs("This simulates the source's decisions, not the branches of the optimised machine code.\n", console->stream);

    Table *table = table_new((const char *const[]){"predictor", ">mispredicted", ">counters", ">history", NULL});
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        table_add(table, (char *[]){g_strdup(predictor_names[kind]), grouped(total.mispredicted[kind]),
                                    grouped(UINT64_C(1) << sizes.table_bits),
                                    kind == PREDICTOR_TWO_BIT ? g_strdup("none") : counted(sizes.history_bits, "bit")});
    table_finish(console, table, NULL);
}

static void print_jumps(const Console *console, const Simulation *simulation)
{
    g_autofree char *jumps = counted(simulation->jumps, "time");
    if (simulation->jumps)
        fprintf(console->stream,
                "These do not predict switches and computed gotos, which ran %s; the last target misses %.1f%%.\n",
                jumps, percent_of(simulation->jumps_changed, simulation->jumps));
}

static void print_cache(const Console *console, const Simulation *simulation)
{
    const CacheSizes sizes = simulation->cache_sizes;
    g_autofree char *lookups = counted(simulation->cache.lookups, "lookup"), *lines = counted(sizes.lines, "line");
    g_autofree char *instructions = counted(sizes.instructions, "instruction");
    g_autofree char *misses = grouped(simulation->cache.lookups - simulation->cache.hits);
    fprintf(console->stream, "\n%sA trace cache hits in %.2f%% of %s%s, and misses in %s.\n", console->strong,
            percent_of(simulation->cache.hits, simulation->cache.lookups), lookups, console->plain, misses);
    fprintf(console->stream, "It has %s in sets of %u, each of up to %u branch%s and %s.\n", lines, sizes.ways,
            sizes.branches, sizes.branches == 1 ? "" : "es", instructions);
}

static void print_branch(const Console *console, const Simulation *simulation, uint32_t address)
{
    const Branch *branch = &g_array_index(simulation->branches.by_address, Branch, address);
    g_autofree char *text = printable_within(branch->decision->text, WIDEST_CONDITION);
    g_autofree char *place = place_text(branch->decision->at), *function = function_title(branch->function);
    fprintf(console->stream, "%s%s%s   %s%s%s in %s", console->strong, text, console->plain, console->accent, place,
            console->plain, function);
}

static void print_correlation(const Console *console, const Simulation *simulation, const HardBranch *hard_branch,
                              int indent)
{
    const PredictorScore *score = &hard_branch->score;
    fprintf(console->stream, "%*s%.1f%% %s ", indent, "", percent_of(hard_branch->foretold, score->executions),
            hard_branch->is_opposite ? "the opposite of" : "the same as");
    if (hard_branch->correlation == hard_branch->address) {
        fputs("its own last outcome", console->stream);
    } else {
        fputs("the last ", console->stream);
        print_branch(console, simulation, hard_branch->correlation);
    }
    fputc('\n', console->stream);
}

static void print_hard_branch(const Console *console, const Simulation *simulation, const HardBranch *hard_branch,
                              int width)
{
    const PredictorScore *score = &hard_branch->score;
    g_autofree char *executions = grouped(score->executions);
    int indent =
        fprintf(console->stream, "%*s  %5.1f%%", width, executions, percent_of(score->times_true, score->executions));
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        indent += fprintf(console->stream, "  %*.1f%%", (int)strlen(predictor_names[kind]) - 1,
                          percent_of(score->mispredicted[kind], score->executions));
    fputs("  ", console->stream);
    print_branch(console, simulation, hard_branch->address);
    fputc('\n', console->stream);
    if (hard_branch->has_correlation)
        print_correlation(console, simulation, hard_branch, indent + 4);
}

static void print_hard_branches(const Console *console, const Simulation *simulation, const GArray *hard_branches,
                                guint shown)
{
    int width = (int)strlen("runs");
    for (guint i = 0; i < shown; i++) {
        g_autofree char *executions = grouped(g_array_index(hard_branches, HardBranch, i).score.executions);
        width = MAX(width, (int)strlen(executions));
    }
    fprintf(console->stream,
            "\n%sMispredicted most%s, with the earlier decision that predicts each, if one does\n%s%*s    true",
            console->strong, console->plain, console->faint, width, "runs");
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        fprintf(console->stream, "  %s", predictor_names[kind]);
    fprintf(console->stream, "  decision%s\n", console->plain);
    for (guint i = 0; i < shown; i++)
        print_hard_branch(console, simulation, &g_array_index(hard_branches, HardBranch, i), width);
    print_rest(console, hard_branches->len, shown, "--all");
}

void simulation_print(const Console *console, const Simulation *simulation, const GArray *hard_branches, guint top)
{
    if (simulation_total(simulation).executions)
        print_predictors(console, simulation);
    else
        fputs("The trace has no two-way decision to predict.\n", console->stream);
    print_jumps(console, simulation);
    print_cache(console, simulation);
    if (hard_branches->len)
        print_hard_branches(console, simulation, hard_branches, MIN(top, hard_branches->len));
}
