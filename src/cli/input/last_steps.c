#include "cli/input/last_steps.h"

#include "analysis/trace/tail.h"
#include "cli/input/data.h"
#include "cli/input/remap.h"
#include "render/text/trace.h"

typedef struct {
    uint32_t count;
    unsigned kept;
    GHashTable *tails;
} TailRequest;

static bool is_shown(const void *context, const TracedThread *thread)
{
    const Backtrace *backtrace = context;
    for (guint i = 0; thread->process == backtrace->process->id && i < backtrace->threads->len; i++)
        if (g_array_index(backtrace->threads, ThreadTrace, i).id == thread->tid)
            return true;
    return false;
}

static bool has_shown_thread(const Traces *traces, const Backtrace *backtrace)
{
    const GPtrArray *threads = traces->folder->threads;
    for (guint i = 0; i < threads->len; i++)
        if (is_shown(backtrace, &((const ThreadFiles *)threads->pdata[i])->info))
            return true;
    return false;
}

static Traces *open_traces_of(const Invocation *invocation, const Backtrace *backtrace)
{
    for (guint i = 0; i < MAX(invocation->operand_count, 1); i++) {
        const char *name = input_name(invocation, i);
        g_autofree char *subfolder = g_build_filename(name, TRACES_FOLDER, NULL);
        g_autoptr(Traces) traces = g_file_test(subfolder, G_FILE_TEST_IS_DIR) ? traces_open_folder(name, NULL) : NULL;
        if (traces && has_shown_thread(traces, backtrace))
            return g_steal_pointer(&traces);
    }
    return NULL;
}

/* Of threads that have had one id, the backtrace is of the newest, which comes last. */
static void *begin(void *context, const TracedThread *thread, void *inherited G_GNUC_UNUSED)
{
    const TailRequest *request = context;
    Tail *tail = tail_new(thread, request->count, EVENTS_STEPS, request->kept);
    g_hash_table_insert(request->tails, GUINT_TO_POINTER(thread->tid), tail);
    return tail;
}

static bool take(void *tail, const Event *const *events, size_t count)
{
    tail_add(tail, events, count);
    return true;
}

static void end(void *tail, TraceEnd how)
{
    tail_end(tail, how);
}

LastSteps last_steps_find(const Invocation *invocation, const Backtrace *backtrace, uint32_t count)
{
    const LastSteps steps = {g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tail_free),
                             backtrace && count ? open_traces_of(invocation, backtrace) : NULL};
    if (!steps.traces)
        return steps;
    TailRequest request = {count, invocation->json ? EVENTS_STEPS : EVENTS_IN_TEXT, steps.tails};
    const TraceSink sink = {request.kept, &request, begin, take, NULL, end};
    input_rename_files(steps.traces->profile);
    steps.traces->regeneration = regeneration_new(steps.traces->folder, &sink, (ThreadFilter){is_shown, backtrace});
    progress_begin("finding the last steps");
    regeneration_finish(steps.traces->regeneration);
    progress_end();
    return steps;
}

void last_steps_clear(LastSteps *steps)
{
    g_hash_table_unref(steps->tails);
    g_clear_pointer(&steps->traces, traces_free);
}
