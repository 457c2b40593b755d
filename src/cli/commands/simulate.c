#include "render/json/simulate.h"
#include "analysis/prediction/correlated_branches.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/traces.h"
#include "cli/values.h"
#include "render/text/simulate.h"

enum { USUAL_LENGTH = 10 };

static const PredictorSizes usual_predictors = {.table_bits = 18, .history_bits = 10};
static const CacheSizes usual_cache = {.lines = 2048, .ways = 4, .branches = 3, .instructions = 32};

static char *table_bits, *history_bits, *cache_lines, *cache_ways, *line_branches, *line_instructions;

static bool read_predictor_sizes(PredictorSizes *sizes, GError **error)
{
    *sizes = usual_predictors;
    if (!size_option("--table-bits", table_bits, 1, MOST_TABLE_BITS, &sizes->table_bits, error))
        return false;
    sizes->history_bits = MIN(sizes->history_bits, sizes->table_bits);
    if (!size_option("--history-bits", history_bits, 0, MOST_TABLE_BITS, &sizes->history_bits, error))
        return false;
    return sizes->history_bits <= sizes->table_bits ||
           fail(error, "%u bits of history do not fit in a table's index of %u\nRaise --table-bits.",
                sizes->history_bits, sizes->table_bits);
}

static bool read_cache_sizes(CacheSizes *sizes, GError **error)
{
    *sizes = usual_cache;
    if (!size_option("--cache-lines", cache_lines, 1, MOST_LINES, &sizes->lines, error))
        return false;
    sizes->ways = MIN(sizes->ways, sizes->lines);
    if (!size_option("--cache-ways", cache_ways, 1, MOST_WAYS, &sizes->ways, error) ||
        !size_option("--line-branches", line_branches, 1, MOST_LINE_BRANCHES, &sizes->branches, error) ||
        !size_option("--line-instructions", line_instructions, 1, MOST_LINE_INSTRUCTIONS, &sizes->instructions, error))
        return false;
    return sizes->lines % sizes->ways == 0 ||
           fail(error, "--cache-lines, %u, must be a multiple of --cache-ways, %u", sizes->lines, sizes->ways);
}

static void find_correlations(Traces *traces, Simulation *simulation, GArray *hard_branches, guint top)
{
    g_autoptr(CorrelationSearch) search = correlation_search_new(&simulation->branches, hard_branches, top);
    const TraceSink sink = correlation_search_sink(search);
    traces_read_again(traces, &sink, "looking for correlations");
    correlation_search_finish(search);
    if (MIN(top, hard_branches->len) > MOST_CORRELATIONS)
        say("looked for earlier decisions that predict only the first %d", MOST_CORRELATIONS);
}

static bool simulate(Invocation *invocation, GError **error)
{
    PredictorSizes predictor_sizes;
    CacheSizes cache_sizes;
    if (!read_predictor_sizes(&predictor_sizes, error) || !read_cache_sizes(&cache_sizes, error))
        return false;
    g_autoptr(Traces) traces = traces_open(invocation, 0, error);
    g_autoptr(GHashTable) chosen = NULL;
    if (!traces || !selection_set(traces->profile, BY_FUNCTIONS_AND_FILES, &chosen, error))
        return false;

    g_autoptr(Simulation) simulation = simulation_new(traces->profile, predictor_sizes, cache_sizes);
    const TraceSink sink = simulation_sink(simulation);
    traces_read(traces, &sink, invocation, "simulating");
    g_autoptr(GArray) hard_branches = simulation_hard_branches(simulation, chosen);
    const guint top = length_asked(USUAL_LENGTH);
    if (hard_branches->len)
        find_correlations(traces, simulation, hard_branches, top);

    if (invocation->json)
        simulation_write_json(stdout, simulation, hard_branches, top);
    else
        simulation_print(&invocation->console, simulation, hard_branches, top);
    return true;
}

const Command simulate_command = {
    .name = "simulate",
    .operands = "[DATA]",
    .summary = "Which branches would a processor mispredict?",
    .details =
        "Runs two-bit, two-level and gshare predictors and a trace cache on a trace from --footpath-mode=trace.\n"
        "They see the source's decisions, not the branches of the optimised machine code.\n\n"
        "Examples:\n  footpath simulate\n  footpath simulate --table-bits 12 --history-bits 6 --top 20\n",
    .most_operands = 1,
    .options =
        (const GOptionEntry[]){
            {"table-bits", 0, 0, G_OPTION_ARG_FILENAME, &table_bits, "Each predictor has 2^N counters (18)", "N"},
            {"history-bits", 0, 0, G_OPTION_ARG_FILENAME, &history_bits,
             "Outcomes that two-level and gshare remember (10)", "N"},
            {"cache-lines", 0, 0, G_OPTION_ARG_FILENAME, &cache_lines, "Lines in the trace cache (2048)", "N"},
            {"cache-ways", 0, 0, G_OPTION_ARG_FILENAME, &cache_ways, "Lines in each of its sets (4)", "N"},
            {"line-branches", 0, 0, G_OPTION_ARG_FILENAME, &line_branches, "The most branches in a line (3)", "N"},
            {"line-instructions", 0, 0, G_OPTION_ARG_FILENAME, &line_instructions,
             "The most instructions in a line, before optimisation (32)", "N"},
            {0},
        },
    .shared_options = {length_options, selection_options, trace_options, run_options, remap_options},
    .needs = HOLDS_ORDER,
    .run = simulate,
};
