#include "render/simulate.h"

#include "render/table.h"

enum { WIDEST_CONDITION = 64 };

static void print_predictors(const Page *page, const Simulation *simulation)
{
    const Score total = simulation_total(simulation);
    const PredictorSizes sizes = simulation->predictor_sizes;
    g_autofree char *branches = counted(total.executions, "two-way decision");
    fprintf(page->stream, "%sOf %s, a two-bit predictor misses %.1f%%, a two-level one %.1f%% and gshare %.1f%%.%s\n",
            page->strong, branches, percent_of(total.mispredicted[PREDICTOR_TWO_BIT], total.executions),
            percent_of(total.mispredicted[PREDICTOR_TWO_LEVEL], total.executions),
            percent_of(total.mispredicted[PREDICTOR_GSHARE], total.executions), page->plain);
    fputs("This simulates the source's decisions, not the branches of the optimised machine code.\n", page->stream);

    Table *table = table_new((const char *const[]){"predictor", ">mispredicted", ">counters", ">history", NULL});
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        table_add(table, (char *[]){g_strdup(predictor_names[kind]), grouped(total.mispredicted[kind]),
                                    grouped(UINT64_C(1) << sizes.table_bits),
                                    kind == PREDICTOR_TWO_BIT ? g_strdup("none") : counted(sizes.history_bits, "bit")});
    table_finish(page, table, NULL);
}

static void print_jumps(const Page *page, const Simulation *simulation)
{
    g_autofree char *jumps = counted(simulation->jumps, "time");
    if (simulation->jumps)
        fprintf(page->stream,
                "These do not predict switches and computed gotos, which ran %s; the last target misses %.1f%%.\n",
                jumps, percent_of(simulation->jumps_changed, simulation->jumps));
}

static void print_cache(const Page *page, const Simulation *simulation)
{
    const CacheSizes sizes = simulation->cache_sizes;
    g_autofree char *lookups = counted(simulation->cache.lookups, "lookup"), *lines = counted(sizes.lines, "line");
    g_autofree char *instructions = counted(sizes.instructions, "instruction");
    g_autofree char *misses = grouped(simulation->cache.lookups - simulation->cache.hits);
    fprintf(page->stream, "\n%sA trace cache hits in %.2f%% of %s%s, and misses in %s.\n", page->strong,
            percent_of(simulation->cache.hits, simulation->cache.lookups), lookups, page->plain, misses);
    fprintf(page->stream, "It has %s in sets of %u, each of up to %u branch%s and %s.\n", lines, sizes.ways,
            sizes.branches, sizes.branches == 1 ? "" : "es", instructions);
}

static void print_branch(const Page *page, const Simulation *simulation, uint32_t address)
{
    const Branch *branch = &g_array_index(simulation->branches.by_address, Branch, address);
    g_autofree char *text = printable_within(branch->decision->text, WIDEST_CONDITION);
    g_autofree char *place = place_text(branch->decision->at), *function = function_title(branch->function);
    fprintf(page->stream, "%s%s%s   %s%s%s in %s", page->strong, text, page->plain, page->accent, place, page->plain,
            function);
}

static void print_omen(const Page *page, const Simulation *simulation, const Culprit *culprit, int indent)
{
    const Score *score = &culprit->score;
    fprintf(page->stream, "%*s%.1f%% %s ", indent, "", percent_of(culprit->foretold, score->executions),
            culprit->is_opposite ? "the opposite of" : "the same as");
    if (culprit->omen == culprit->address) {
        fputs("its own last outcome", page->stream);
    } else {
        fputs("the last ", page->stream);
        print_branch(page, simulation, culprit->omen);
    }
    fputc('\n', page->stream);
}

static void print_culprit(const Page *page, const Simulation *simulation, const Culprit *culprit, int width)
{
    const Score *score = &culprit->score;
    g_autofree char *executions = grouped(score->executions);
    int indent =
        fprintf(page->stream, "%*s  %5.1f%%", width, executions, percent_of(score->times_true, score->executions));
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        indent += fprintf(page->stream, "  %*.1f%%", (int)strlen(predictor_names[kind]) - 1,
                          percent_of(score->mispredicted[kind], score->executions));
    fputs("  ", page->stream);
    print_branch(page, simulation, culprit->address);
    fputc('\n', page->stream);
    if (culprit->has_omen)
        print_omen(page, simulation, culprit, indent + 4);
}

static void print_culprits(const Page *page, const Simulation *simulation, const GArray *culprits, guint shown)
{
    int width = (int)strlen("runs");
    for (guint i = 0; i < shown; i++) {
        g_autofree char *executions = grouped(g_array_index(culprits, Culprit, i).score.executions);
        width = MAX(width, (int)strlen(executions));
    }
    fprintf(page->stream,
            "\n%sMispredicted most%s, with the earlier decision that predicts each, if one does\n%s%*s    true",
            page->strong, page->plain, page->faint, width, "runs");
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        fprintf(page->stream, "  %s", predictor_names[kind]);
    fprintf(page->stream, "  decision%s\n", page->plain);
    for (guint i = 0; i < shown; i++)
        print_culprit(page, simulation, &g_array_index(culprits, Culprit, i), width);
    print_rest(page, culprits->len, shown, "--all");
}

void simulation_print(const Page *page, const Simulation *simulation, const GArray *culprits, guint top)
{
    if (simulation_total(simulation).executions)
        print_predictors(page, simulation);
    else
        fputs("The trace has no two-way decision to predict.\n", page->stream);
    print_jumps(page, simulation);
    print_cache(page, simulation);
    if (culprits->len)
        print_culprits(page, simulation, culprits, MIN(top, culprits->len));
}
