#include "cli/input/traces.h"

#include "cli/input/chosen_runs.h"
#include "cli/input/data.h"
#include "cli/input/remap.h"
#include "cli/values.h"
#include "format/folder/folder.h"
#include "render/words.h"

#define HOW_TO_TRACE "Build with CC=footpath-cc and --footpath-mode=%s, then run the program."

static unsigned thread_wanted;

static gboolean set_thread(const char *option, const char *text, void *data G_GNUC_UNUSED, GError **error)
{
    return size_option(option, text, 1, G_MAXINT, &thread_wanted, error);
}

const GOptionEntry trace_options[] = {
    {"thread", 0, 0, G_OPTION_ARG_CALLBACK, set_thread, "Only this thread: its number in the trace, or its id", "N"},
    {0},
};

static Process process_of(const TracedThread *thread)
{
    return (Process){.id = thread->process, .pid = thread->pid, .run = thread->run};
}

bool traces_are_narrowed(void)
{
    return thread_wanted || runs_wanted();
}

bool traces_choose(const void *context, const TracedThread *thread)
{
    const Traces *traces = context;
    const Process process = process_of(thread);
    const bool is_number = thread_wanted <= traces->folder->threads->len;
    return (!thread_wanted || thread_wanted == (is_number ? thread->number : thread->tid)) &&
           process_is_wanted(traces->profile, &process);
}

Traces *traces_open_folder(const char *folder, GError **error)
{
    Profile *profile = data_read_without_traces(folder, error);
    if (!profile)
        return NULL;
    Traces *traces = g_new0(Traces, 1);
    traces->profile = profile;
    traces->folder = trace_folder_open(folder, profile);
    return traces;
}

static void tell_stop(void *id G_GNUC_UNUSED, void *value, void *context)
{
    const TracedProcess *process = value;
    const SlotOwner *owner = &process->header.owner;
    const Process name = {
        .id = process_id(owner->process, owner->started_ns), .pid = owner->process, .run = owner->run};
    if (!process->header.stop || !process_is_wanted(context, &name))
        return;
    g_autofree char *command = printable(process->command);
    const char *at_limit = process_logs_memory(process) ? "reached its size limit\nRaise " TRACE_LIMIT_VARIABLE
                                                          ", or use a smaller input."
                                                        : "reached its size limit\nRaise " TRACE_LIMIT_VARIABLE
                                                          ", or build with --footpath-flight-recorder to keep the end.";
    say("process %u (%s) went on after its trace %s", owner->process, command,
        process->header.stop == STOP_AT_LIMIT  ? at_limit
        : process->header.stop == STOP_NO_ROOM ? "could not be written any further; it said why as it ran"
                                               : "had named as many functions as a trace can");
}

void traces_tell_gaps(const Traces *traces, Invocation *invocation)
{
    input_tell_problems(invocation, traces->profile);
    g_ptr_array_set_size(traces->profile->problems, 0);
    g_hash_table_foreach(traces->folder->processes, tell_stop, traces->profile);
}

Traces *traces_open_holding(Invocation *invocation, guint index, unsigned needs, GError **error)
{
    const bool wants_memory = needs & HOLDS_MEMORY;
    const char *mode = mode_name_for(needs);
    const char *name = input_name(invocation, index);
    if (!g_file_test(name, G_FILE_TEST_IS_DIR)) {
        if (g_file_test(name, G_FILE_TEST_EXISTS))
            fail(error,
                 "%s is not a data folder\nOnly a folder from --footpath-mode=%s holds a trace: merge keeps just its "
                 "counts.",
                 name, mode);
        else
            fail(error, "%s does not exist\n" HOW_TO_TRACE, name, mode);
        return NULL;
    }
    g_autoptr(Traces) traces = traces_open_folder(name, error);
    if (!traces)
        return NULL;
    input_rename_files(traces->profile);
    const GPtrArray *threads = traces->folder->threads;
    g_autoptr(GArray) of_kind = g_array_new(false, false, sizeof(Process));
    for (guint i = 0; i < threads->len; i++) {
        const ThreadFiles *thread = threads->pdata[i];
        if (process_logs_memory(thread->process) != wants_memory)
            continue;
        const Process process = process_of(&thread->info);
        g_array_append_val(of_kind, process);
        traces->chosen_count += traces_choose(traces, &thread->info);
    }
    const char *unknown = run_without_process(traces->profile, of_kind);
    if (traces->chosen_count && !unknown)
        return g_steal_pointer(&traces);
    traces_tell_gaps(traces, invocation);
    if (of_kind->len && unknown)
        fail(error, "%s has no such thread or run: %s\nfootpath runs lists its runs.", name, unknown);
    else if (of_kind->len)
        fail(error, "%s has no such thread or run\nIts threads are numbered from 1 to %u.", name, threads->len);
    else
        fail(error, "%s holds no trace%s\n" HOW_TO_TRACE, name, wants_memory ? " of memory" : "", mode);
    return NULL;
}

Traces *traces_open(Invocation *invocation, guint index, GError **error)
{
    return traces_open_holding(invocation, index, invocation->needs, error);
}

void traces_free(Traces *traces)
{
    g_clear_pointer(&traces->regeneration, regeneration_free);
    trace_folder_free(traces->folder);
    profile_free(traces->profile);
    g_free(traces);
}

void traces_begin(Traces *traces, const TraceSink *sink)
{
    g_clear_pointer(&traces->regeneration, regeneration_free);
    traces->regeneration = regeneration_new(traces->folder, sink, (ThreadFilter){traces_choose, traces});
}

void traces_finish(Traces *traces, Invocation *invocation)
{
    regeneration_finish(traces->regeneration);
    progress_end();
    traces_tell_gaps(traces, invocation);
}

void traces_read(Traces *traces, const TraceSink *sink, Invocation *invocation, const char *activity)
{
    traces_read_again(traces, sink, activity);
    traces_tell_gaps(traces, invocation);
}

void traces_read_again(Traces *traces, const TraceSink *sink, const char *activity)
{
    progress_begin("%s", activity);
    traces_begin(traces, sink);
    regeneration_finish(traces->regeneration);
    progress_end();
}
