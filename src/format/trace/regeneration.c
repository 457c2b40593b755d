#include "format/trace/regeneration.h"

#include "format/folder/recording.h"
#include "model/profile/merging.h"
#include "model/trace/replay.h"

typedef struct {
    Replay *replay; /* Null if nothing is wanted of the thread, and once it has ended. */
    void *state;
    bool is_ancestor, is_damaged;
} ThreadProgress;

struct Regeneration {
    TraceFolder *folder;
    const TraceSink *sink; /* Null when counting. */
    ThreadFilter filter;
    DecoderCache *cache;
    GHashTable *inheritances;
    GHashTable *progress;  /* By ThreadFiles. */
    GHashTable *ancestors; /* The ThreadFiles from which a wanted one was forked. */
};

static void progress_free(ThreadProgress *progress)
{
    g_clear_pointer(&progress->replay, replay_free);
    g_free(progress);
}

Regeneration *regeneration_new(TraceFolder *folder, const TraceSink *sink, ThreadFilter filter)
{
    const Regeneration regeneration = {folder,
                                       sink,
                                       filter,
                                       decoder_cache_new(sink ? sink->wanted : 0),
                                       inheritances_new(),
                                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)progress_free),
                                       g_hash_table_new(NULL, NULL)};
    return g_memdup2(&regeneration, sizeof regeneration);
}

void regeneration_free(Regeneration *regeneration)
{
    g_hash_table_unref(regeneration->progress);
    g_hash_table_unref(regeneration->ancestors);
    g_hash_table_unref(regeneration->inheritances);
    decoder_cache_free(regeneration->cache);
    g_free(regeneration);
}

static void note_problem(const Regeneration *regeneration, const ThreadFiles *thread, ThreadProgress *progress,
                         const char *cause)
{
    if (!progress->is_damaged)
        g_ptr_array_add(regeneration->folder->profile->problems,
                        g_strdup_printf("%s; thread %u is read up to there", cause, thread->info.number));
    progress->is_damaged = true;
}

static void note_cause(const Regeneration *regeneration, const ThreadFiles *thread, ThreadProgress *progress,
                       const char *cause)
{
    g_autofree char *message = g_strdup_printf("%s: %s", trace_stream_path(thread->stream), cause);
    note_problem(regeneration, thread, progress, message);
}

static bool is_wanted(const Regeneration *regeneration, const ThreadFiles *thread)
{
    return regeneration->sink && regeneration->filter.wants(regeneration->filter.context, &thread->info);
}

static ThreadProgress *begin(Regeneration *regeneration, ThreadFiles *thread)
{
    const TraceSink *sink = regeneration->sink;
    ThreadProgress *progress = g_new0(ThreadProgress, 1);
    g_hash_table_insert(regeneration->progress, thread, progress);
    void *name = GSIZE_TO_POINTER(thread->header.forked_from);
    if (thread->info.parent && !g_hash_table_contains(regeneration->inheritances, name))
        regeneration_catch_up(regeneration, regeneration->folder->threads->pdata[thread->info.parent - 1]);
    const Inheritance *inheritance = name ? g_hash_table_lookup(regeneration->inheritances, name) : NULL;

    /* A flight recorder has counters of its own. */
    const ManifestHeader *manifest = &thread->process->header;
    const uint64_t origin = owner_origin(&manifest->owner, manifest->file.version, thread->header.manifest);
    Counts *counts = sink || thread->info.keeps_last
                         ? NULL
                         : profile_counts_of(regeneration->folder->profile, origin, thread->info.run);
    progress->state = is_wanted(regeneration, thread)
                          ? sink->begin(sink->context, &thread->info, inheritance ? inheritance->sink_state : NULL)
                          : NULL;
    progress->is_ancestor = g_hash_table_contains(regeneration->ancestors, thread);
    if (!progress->state && !counts && !progress->is_ancestor)
        return progress;
    trace_stream_rewind(thread->stream);
    progress->replay = replay_new(call_stack_new(regeneration->cache, sink, progress->state, counts),
                                  &thread->process->manifest, regeneration->inheritances);
    if (inheritance)
        replay_inherit(progress->replay, inheritance);
    else if (name)
        replay_lose(progress->replay);
    if (name && !inheritance && !thread->info.keeps_last)
        note_cause(regeneration, thread, progress, "its parent's trace stops before the fork that it starts at");
    g_hash_table_remove(regeneration->inheritances, name);
    return progress;
}

static bool wants_more(const ThreadProgress *progress)
{
    const Replay *replay = progress->replay;
    return replay && !progress->is_damaged && (replay->stack.state || replay->stack.counts || progress->is_ancestor);
}

void regeneration_catch_up(Regeneration *regeneration, ThreadFiles *thread)
{
    ThreadProgress *progress = g_hash_table_lookup(regeneration->progress, thread);
    progress = progress ? progress : begin(regeneration, thread);
    g_autoptr(GError) error = NULL;
    const bool is_running = thread->process->fate == PROCESS_RUNNING, may_skip = thread->info.keeps_last;
    for (TokenRun run; wants_more(progress) && trace_stream_next(thread->stream, is_running, &run, &error);) {
        if (is_running)
            trace_folder_refresh_process(regeneration->folder, thread->process);
        if (run.follows_gap)
            replay_lose(progress->replay);
        replay_feed(progress->replay, run.bytes, run.count);
        if (run.follows_gap && !may_skip)
            note_cause(regeneration, thread, progress, "a file that comes before it is missing");
        else if (progress->replay->misfitted && !may_skip)
            note_cause(regeneration, thread, progress,
                       "its steps stop fitting the program: it is damaged, or the program switched stacks or forked in "
                       "a way that footpath cannot follow");
    }
    if (error)
        note_problem(regeneration, thread, progress, error->message);
}

static TraceEnd find_end(const Regeneration *regeneration, const ThreadFiles *thread, ThreadProgress *progress,
                         uint8_t *checkpoint)
{
    const TracedProcess *process = thread->process;
    const StreamEnd end = trace_stream_end(thread->stream, checkpoint);
    if (!progress->is_damaged && !wants_more(progress))
        return TRACE_UNWANTED;
    if (end == STREAM_CUT && !process->header.stop && process->fate != PROCESS_RUNNING)
        note_cause(regeneration, thread, progress, "truncated, or the file that comes after it is missing");
    if (progress->is_damaged)
        return TRACE_DAMAGED;
    if (end == STREAM_CUT && process->header.stop)
        return process->header.stop == STOP_NO_ROOM ? TRACE_NO_ROOM : TRACE_AT_LIMIT;
    if (end == STREAM_SEALED || process->fate == PROCESS_EXITED)
        return TRACE_WHOLE;
    return process->fate == PROCESS_RUNNING ? TRACE_RUNNING : TRACE_DIED;
}

/* Whether the trace reaches as far as its thread did. */
static bool is_complete(TraceEnd end)
{
    return end == TRACE_WHOLE || end == TRACE_DIED || end == TRACE_RUNNING;
}

/* The frames at a cut are not those at the end. */
static void add_backtrace(Profile *profile, const ThreadFiles *thread, const GArray *frames, TraceEnd end)
{
    const bool has_exited = thread->process->fate == PROCESS_EXITED;
    if (is_complete(end) ? !frames->len || (end == TRACE_WHOLE && !has_exited) : has_exited)
        return;
    Process *process = profile_process_of(profile, &thread->process->header.owner, thread->process->fate);
    Thread *added = process_add_thread(process, thread->info.tid);
    added->truncated = !is_complete(end);
    g_array_append_vals(added->frames, frames->data, added->truncated ? 0 : frames->len);
}

static void finish(Regeneration *regeneration, ThreadFiles *thread)
{
    regeneration_catch_up(regeneration, thread);
    ThreadProgress *progress = g_hash_table_lookup(regeneration->progress, thread);
    if (!progress->replay)
        return;
    uint8_t checkpoint = 0;
    const TraceEnd end = find_end(regeneration, thread, progress, &checkpoint);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Frame));
    replay_finish(progress->replay, end == TRACE_WHOLE || end == TRACE_DIED ? checkpoint : 0, frames);
    if (progress->state)
        regeneration->sink->end(progress->state, end);
    if (!regeneration->sink)
        add_backtrace(regeneration->folder->profile, thread, frames, end);
    if (!regeneration->sink && !is_complete(end))
        regeneration->folder->profile->losses |= LOSS_TRACE_CUT;
    Counts *counts = progress->replay->stack.counts;
    g_clear_pointer(&progress->replay, replay_free);
    trace_stream_rewind(thread->stream);
    /* Every thread repeats the same keys. */
    if (counts && thread->info.number % 16 == 0)
        counts_tidy(counts);
}

void regeneration_finish(Regeneration *regeneration)
{
    const GPtrArray *threads = regeneration->folder->threads;
    for (guint i = 0; i < threads->len; i++) {
        const ThreadFiles *thread = threads->pdata[i];
        const bool is_needed = is_wanted(regeneration, thread);
        while (is_needed && thread->info.parent &&
               g_hash_table_add(regeneration->ancestors, threads->pdata[thread->info.parent - 1]))
            thread = threads->pdata[thread->info.parent - 1];
    }
    for (guint i = 0; i < threads->len; i++)
        if (!process_logs_memory(((const ThreadFiles *)threads->pdata[i])->process))
            finish(regeneration, threads->pdata[i]);
}

static gboolean lacks_counts(void *id G_GNUC_UNUSED, void *value, void *unused G_GNUC_UNUSED)
{
    const TracedProcess *process = value;
    bool counts_by_trace = false;
    for (guint i = 0; i < process->manifest.units->len; i++)
        counts_by_trace |= unit_holds(process->manifest.units->pdata[i], HOLDS_ORDER);
    return counts_by_trace && process->header.stop;
}

void traces_add_counts(const char *folder, Profile *profile)
{
    g_autoptr(TraceFolder) traces = trace_folder_open(folder, profile);
    g_autoptr(Regeneration) regeneration = regeneration_new(traces, NULL, (ThreadFilter){0});
    regeneration_finish(regeneration);
    if (g_hash_table_find(traces->processes, lacks_counts, NULL))
        profile->losses |= LOSS_TRACE_CUT;
}
