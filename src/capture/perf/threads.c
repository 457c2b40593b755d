#include "capture/perf/threads.h"

enum { BATCH = 1024 };

typedef struct {
    BranchStack stack;
    GArray *records;
    uint64_t gaps;
    bool is_cut;
} ThreadStream;

static void thread_stream_free(void *stream)
{
    g_array_unref(((ThreadStream *)stream)->records);
    g_free(stream);
}

ThreadStreams thread_streams_new(const RecordSink *sink)
{
    return (ThreadStreams){.sink = sink, .by_id = g_hash_table_new_full(NULL, NULL, NULL, thread_stream_free)};
}

void thread_streams_clear(ThreadStreams *streams)
{
    g_hash_table_unref(streams->by_id);
}

/* Keeps what the sink wants as context, in an array that is no larger. */
static void give(const RecordSink *sink, ThreadStream *stream)
{
    g_autoptr(GArray) records = stream->records;
    stream->stack.records = (const BranchRecord *)records->data;
    stream->stack.count = records->len;
    sink->stack(sink->context, &stream->stack);
    const guint kept = MIN(records->len, sink->history + 1);
    stream->records = g_array_append_vals(g_array_new(false, false, sizeof(BranchRecord)),
                                          stream->stack.records + records->len - kept, kept);
    stream->stack.known = kept;
}

void thread_streams_add(ThreadStreams *streams, uint32_t process, uint32_t thread, uint64_t time, BranchRecord record)
{
    ThreadStream *stream = g_hash_table_lookup(streams->by_id, GUINT_TO_POINTER(thread));
    if (stream && (stream->is_cut || stream->gaps != streams->gaps)) {
        give(streams->sink, stream);
        stream = NULL;
    }
    if (!stream) {
        stream = g_new(ThreadStream, 1);
        *stream = (ThreadStream){
            {.kind = STACK_STREAM, .weight = 1, .process = process, .thread = thread, .at_death = AT_DEATH_RUNNING},
            g_array_new(false, false, sizeof record),
            streams->gaps,
            false};
        g_hash_table_insert(streams->by_id, GUINT_TO_POINTER(thread), stream);
    }
    stream->stack.time = time;
    g_array_append_val(stream->records, record);
    if (stream->records->len - stream->stack.known == BATCH)
        give(streams->sink, stream);
}

void thread_streams_cut(ThreadStreams *streams, uint32_t thread)
{
    ThreadStream *stream = g_hash_table_lookup(streams->by_id, GUINT_TO_POINTER(thread));
    if (!stream)
        return;
    give(streams->sink, stream);
    stream->is_cut = true;
}

void thread_streams_finish(ThreadStreams *streams, uint32_t killed)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, streams->by_id);
    for (ThreadStream *stream = NULL; g_hash_table_iter_next(&iterator, NULL, (void **)&stream);) {
        give(streams->sink, stream);
        stream->stack.kind = STACK_DEATH;
        if (killed && stream->stack.process == killed)
            give(streams->sink, stream);
    }
}
