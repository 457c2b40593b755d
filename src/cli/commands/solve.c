#include "cli/commands/solve.h"

#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/output.h"
#include "cli/values.h"

static SolveOptions options = {
    .shard_count = 1, .turns = 16, .megabytes = 2048, .query_seconds = 1, .function_seconds = 4, .explore_seconds = 30};

const char *const framework_names[3] = {"plain", "gtest", "catch2"};

enum { MOST_JOBS = 4096 };

static char *jobs, *turns, *megabytes;

static gboolean set_shard(const char *option, const char *value, void *data G_GNUC_UNUSED, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(value, "/", 2);
    guint64 index = 0, count = 0;
    if (g_strv_length(parts) < 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        return fail(error, "%s %s: give I/N, with I from 1 to N", option, value);
    options.shard = (guint)index - 1;
    options.shard_count = (guint)count;
    return true;
}

static bool is_duration(double seconds)
{
    return seconds >= 0.001 && seconds <= 1e6;
}

static bool solve(Invocation *invocation, GError **error)
{
    if (!is_duration(options.query_seconds) || !is_duration(options.function_seconds))
        return fail(error, "--query-timeout and --timeout take from 0.001 to 1,000,000 seconds");
    if (options.explore_seconds != 0 && !is_duration(options.explore_seconds))
        return fail(error, "--explore takes from 0 to 1,000,000 seconds");
    if (options.framework && !options.tests)
        return fail(error, "--framework needs --tests");
    unsigned framework = 0;
    if (!choice_option("--framework", options.framework, framework_names, G_N_ELEMENTS(framework_names), &framework,
                       error))
        return false;
    options.jobs = g_get_num_processors();
    if (!size_option("--jobs", jobs, 1, MOST_JOBS, &options.jobs, error) ||
        !size_option("--unroll", turns, 1, G_MAXINT, &options.turns, error) ||
        !size_option("--memory", megabytes, 1, G_MAXINT, &options.megabytes, error))
        return false;
    if (output_is_standard(options.tests))
        return fail(error, "--tests writes a file for each source file, and so cannot write to standard output");
    if (options.audits && (options.reach || options.tests))
        return fail(error, "--audit takes neither --reach nor --tests");
    return solve_run(invocation, &options, error);
}

const Command solve_command = {
    .name = "solve",
    .operands = "PROGRAM [DATA]",
    .summary = "Which paths are possible, and with what input?",
    .details =
        "PROGRAM is an executable, a library or an object file. Its functions are run only for --tests.\n"
        "DATA says which paths have run, and keeps the verdicts for cover, complexity and show.\n\n"
        "Examples:\n  footpath solve ./app --function parse_header\n  footpath solve parser.o --tests more_tests.c\n"
        "  footpath solve ./app --reach parser.c:212\n",
    .fewest_operands = 1,
    .most_operands = 2,
    .options =
        (const GOptionEntry[]){
            {"tests", 0, 0, G_OPTION_ARG_FILENAME, &options.tests,
             "Write tests for what has not run, and try each under sanitizers", "FILE"},
            {"framework", 0, 0, G_OPTION_ARG_FILENAME, &options.framework,
             "What the tests are written for (what the project uses)", "plain|gtest|catch2"},
            {"explore", 0, 0, G_OPTION_ARG_DOUBLE, &options.explore_seconds,
             "The longest search for tests by running the code (30)", "SECONDS"},
            {"reach", 0, 0, G_OPTION_ARG_FILENAME, &options.reach, "Find an input that gets to this line", "FILE:LINE"},
            {"audit", 0, 0, G_OPTION_ARG_NONE, &options.audits,
             "Exit with 1 if a path that has run can be proved impossible", NULL},
            {"input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.inputs,
             "What this function of another file returns is an input; may repeat", "NAME"},
            {"unroll", 0, 0, G_OPTION_ARG_FILENAME, &turns, "Try this many turns of a loop (16)", "N"},
            {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.function_seconds, "Processor time for each function (4)",
             "SECONDS"},
            {"query-timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.query_seconds, "Time for each query (1)", "SECONDS"},
            {"memory", 0, 0, G_OPTION_ARG_FILENAME, &megabytes, "Memory for each job (2048)", "MB"},
            {"jobs", 0, 0, G_OPTION_ARG_FILENAME, &jobs, "Functions to solve at once (one for each core)", "N"},
            {"shard", 0, 0, G_OPTION_ARG_CALLBACK, set_shard, "Take only the Ith of N shares of the functions", "I/N"},
            {0},
        },
    .shared_options = {length_options, selection_options, remap_options},
    .run = solve,
};
