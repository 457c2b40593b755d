#include "render/json/where.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/data.h"
#include "cli/input/last_steps.h"
#include "cli/input/needs.h"
#include "cli/input/remap.h"
#include "cli/values.h"
#include "render/text/where.h"

enum { USUAL_STEPS = 20 };

static char *last_text;
static gboolean all;

static void print_others(const Invocation *invocation, const GPtrArray *processes, const Process *shown)
{
    guint others = 0;
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = processes->pdata[i];
        others += process->fate != PROCESS_EXITED && process != shown;
    }
    if (others)
        fprintf(invocation->console.stream,
                "\n%u more died or %s running: footpath runs lists them, and --run picks one.\n", others,
                others == 1 ? "is" : "are");
}

static bool ends_in_traced_code(const Backtrace *backtrace)
{
    for (guint i = 0; i < backtrace->threads->len; i++) {
        const GArray *activations = g_array_index(backtrace->threads, ThreadTrace, i).activations;
        if (activations->len && function_mode(g_array_index(activations, Activation, 0).function)->holds & HOLDS_ORDER)
            return true;
    }
    return false;
}

static bool where(Invocation *invocation, GError **error)
{
    unsigned last = USUAL_STEPS;
    if (!size_option("--last", last_text, 0, G_MAXINT, &last, error))
        return false;
    g_autoptr(Profile) profile = input_read_runs(invocation, 0, error);
    g_autoptr(Project) project = profile ? project_new(profile) : NULL;
    if (!project || !needs_check(invocation->needs, project, input_title(invocation, 0), error))
        return false;
    progress_end();
    g_autoptr(GPtrArray) processes = processes_by_interest(profile);
    const Process *process = NULL;
    g_autoptr(GArray) named = g_array_new(false, false, sizeof(Process));
    for (guint i = processes->len; i--;) {
        g_array_append_vals(named, processes->pdata[i], 1);
        if (process_is_wanted(profile, processes->pdata[i]))
            process = processes->pdata[i];
    }
    const char *unknown = run_without_process(profile, named);
    if (unknown)
        return fail(error, "no process that died or is running goes by %s\nfootpath runs lists them.", unknown);

    g_autoptr(Backtrace) backtrace = process ? backtrace_new(profile, process) : NULL;
    g_auto(LastSteps) steps = last_steps_find(invocation, backtrace, last);
    if (backtrace && ends_in_traced_code(backtrace))
        say("these frames are where the trace ends, which may be a few calls before the program did\n"
            "For exact ones, build with --footpath-flight-recorder too.");
    if (invocation->json) {
        where_write_json(stdout, backtrace, steps.tails);
        return true;
    }
    if (!runs_wanted() && (!process || process->fate == PROCESS_EXITED))
        printf("No process has died, and none is running.\n%s", process ? "\n" : "");
    if (backtrace)
        where_print(&invocation->console, backtrace, steps.tails, all);
    if (process)
        print_others(invocation, processes, process);
    return true;
}

const Command where_command = {
    .name = "where",
    .operands = "[DATA...]",
    .summary = "How did it get to where it died, or to where it hangs?",
    .details = "Shows each thread's frames, with the decisions that each took on its current path. It needs no core\n"
               "file and no debugger. Without --run, it takes the newest process that died or is still running.\n"
               "If the process was traced, the steps that led there follow.\n\n"
               "Examples:\n  footpath where\n  footpath where --run 4242\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every frame and every decision", NULL},
            {"last", 0, 0, G_OPTION_ARG_FILENAME, &last_text, "Show this many steps of a traced thread (20)", "N"},
            {0},
        },
    .shared_options = {run_options, remap_options},
    .needs = HOLDS_FRAMES,
    .run = where,
};
