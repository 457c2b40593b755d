#include "render/json/trace.h"
#include "analysis/trace/excerpt.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/traces.h"
#include "cli/output.h"
#include "cli/values.h"
#include "render/export/perfetto.h"
#include "render/json/json.h"
#include "render/json/trace_summary.h"
#include "render/text/trace.h"
#include "render/words.h"

#include <errno.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16 };

static char *perfetto_file, *depth_text, *last_text;
static unsigned depth, last;
static gboolean no_fold, library_calls, no_library_calls, decisions, summary_wanted;

static bool check_options(const Invocation *invocation, GError **error)
{
    if (!size_option("--depth", depth_text, 1, G_MAXINT, &depth, error) ||
        !size_option("--last", last_text, 1, G_MAXINT, &last, error))
        return false;
    if (summary_wanted && (selection_is_narrowed() || perfetto_file || depth || last))
        return fail(error, "--summary is of whole threads, and goes only with --thread and --run");
    if (library_calls && no_library_calls)
        return fail(error, "--library-calls and --no-library-calls contradict each other");
    if (decisions && !perfetto_file)
        return fail(error, "--decisions goes with --perfetto FILE\nText and JSON always have the decisions.");
    return output_check(invocation, "--perfetto", perfetto_file, error);
}

static void tell_of_gaps(const Excerpt *excerpt)
{
    g_autofree char *others = counted(excerpt->threads_with_gaps - 1, "other");
    const bool has_others = excerpt->threads_with_gaps > 1;
    say("steps are missing from thread %u%s%s\nfootpath trace shows where, without --json.", excerpt->first_with_gap,
        has_others ? " and " : "", has_others ? others : "");
}

/* Closes the writer. */
static void write_excerpt(Invocation *invocation, Traces *traces, ExcerptOptions options, TraceWriter writer)
{
    writer.wanted &= no_library_calls ? ~EVENT_BIT(EVENT_LIBRARY_CALL) : ~0U;
    Excerpt excerpt = {options, .writer = &writer};
    const TraceSink sink = excerpt_sink(&excerpt);
    traces_begin(traces, &sink);
    regeneration_finish(traces->regeneration);
    writer.close(writer.context);
    /* Messages come after the steps, also where both go to one file. */
    fflush(stdout);
    traces_finish(traces, invocation);
    if (options.within && !excerpt.thread_count)
        say(options.shown ? "no call of that --function has a step in the chosen files"
                          : "the trace has no call of that --function");
    if (invocation->json && !perfetto_file && excerpt.threads_with_gaps)
        tell_of_gaps(&excerpt);
}

static bool write_perfetto_file(Invocation *invocation, Traces *traces, ExcerptOptions options, GError **error)
{
    FILE *file = fopen(perfetto_file, "we");
    if (!file)
        return fail(error, "cannot write %s: %s", perfetto_file, g_strerror(errno));
    progress_begin("writing %s", perfetto_file);
    write_excerpt(invocation, traces, options, trace_perfetto_writer(file, decisions, library_calls));
    const off_t bytes = ftello(file);
    const bool has_failed = ferror(file);
    if (fclose(file) || has_failed)
        return fail(error, "cannot write %s: %s", perfetto_file, g_strerror(errno));
    if (invocation->json) {
        Json *written = json_object_new_object();
        json_set(written, "file", json_text(perfetto_file));
        json_set_number(written, "bytes", (uint64_t)MAX(bytes, 0));
        json_write_line(stdout, written);
    }
    return true;
}

static TraceWriter writer_for_standard_output(const Invocation *invocation)
{
    static char buffer[BUFFER_BYTES];
    if (!isatty(STDOUT_FILENO))
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    if (perfetto_file)
        return trace_perfetto_writer(stdout, decisions, library_calls);
    if (invocation->json)
        return trace_json_writer(stdout, library_calls);
    return trace_text_writer(&invocation->console, no_fold ? TEXT_UNFOLDED : TEXT_FOLDED);
}

static void summarise(Invocation *invocation, Traces *traces)
{
    TraceSummary summary = {.bytes = traces->chosen_count == traces->folder->threads->len ? traces->folder->bytes : 0};
    const TraceSink sink = totals_sink(&summary.totals);
    traces_begin(traces, &sink);
    traces_finish(traces, invocation);
    g_autoptr(GPtrArray) units = values_by_id(traces->profile->units);
    for (guint i = 0; i < units->len; i++)
        count_probes(&summary.probes, units->pdata[i]);
    if (invocation->json)
        trace_summary_write_json(stdout, &summary);
    else
        trace_summary_print(&invocation->console, &summary);
}

static bool trace(Invocation *invocation, GError **error)
{
    g_autoptr(Traces) traces = check_options(invocation, error) ? traces_open(invocation, 0, error) : NULL;
    if (!traces)
        return false;
    if (summary_wanted) {
        summarise(invocation, traces);
        return true;
    }
    g_autoptr(GHashTable) within = NULL, shown = NULL;
    if (!selection_set(traces->profile, BY_FUNCTIONS, &within, error) ||
        !selection_set(traces->profile, BY_FILES, &shown, error))
        return false;
    const ExcerptOptions options = {within, depth, shown, last, library_calls};
    if (perfetto_file && !output_is_standard(perfetto_file))
        return write_perfetto_file(invocation, traces, options, error);
    write_excerpt(invocation, traces, options, writer_for_standard_output(invocation));
    return true;
}

const Command trace_command = {
    .name = "trace",
    .operands = "[DATA]",
    .summary = "What happened, in order?",
    .details =
        "Lists each thread's calls, returns and decisions, from a build with --footpath-mode=trace. What repeats\n"
        "is shown once, with its count. --json gives one object a line, and folds nothing.\n"
        "--function keeps all that happens during its calls; --include and --exclude choose whose steps are shown.\n\n"
        "Examples:\n  footpath trace --depth 3 | less\n  footpath trace --last 40\n"
        "  footpath trace --function parse --perfetto parse.json\n",
    .most_operands = 1,
    .options =
        (const GOptionEntry[]){
            {"depth", 0, 0, G_OPTION_ARG_FILENAME, &depth_text, "Only N levels of calls", "N"},
            {"last", 0, 0, G_OPTION_ARG_FILENAME, &last_text, "Only the last N steps of each thread", "N"},
            {"no-fold", 0, 0, G_OPTION_ARG_NONE, &no_fold, "Show every repeat in full", NULL},
            {"library-calls", 0, 0, G_OPTION_ARG_NONE, &library_calls,
             "Count library calls as steps, and add them to JSON and Perfetto", NULL},
            {"no-library-calls", 0, 0, G_OPTION_ARG_NONE, &no_library_calls, "Leave them out of the text too", NULL},
            {"perfetto", 0, 0, G_OPTION_ARG_FILENAME, &perfetto_file,
             "Write a file for Perfetto, whose time axis counts steps", "FILE"},
            {"decisions", 0, 0, G_OPTION_ARG_NONE, &decisions, "Put the decisions in that file too", NULL},
            {"summary", 0, 0, G_OPTION_ARG_NONE, &summary_wanted, "Only count the steps, the bytes and the probes",
             NULL},
            {0},
        },
    .shared_options = {selection_options, trace_options, run_options, remap_options},
    .needs = HOLDS_ORDER,
    .run = trace,
};
