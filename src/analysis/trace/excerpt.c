#include "analysis/trace/excerpt.h"

#include "analysis/trace/tail.h"

enum { BATCH = 256 };

typedef struct {
    Excerpt *excerpt;
    const TracedThread *thread;
    uint64_t depth; /* Frames, from the outermost one that is wanted. */
    Tail *tail;     /* Null if events go straight to the writer. */
    void *written;  /* The writer's state, once it has begun. */
    bool has_events, has_gap;
} ExcerptThread;

static void *begin(void *context, const TracedThread *thread, void *inherited G_GNUC_UNUSED)
{
    Excerpt *excerpt = context;
    if (excerpt->has_failed)
        return NULL;
    const ExcerptOptions *options = &excerpt->options;
    const unsigned counted = EVENTS_STEPS | (options->counts_library_calls ? EVENT_BIT(EVENT_LIBRARY_CALL) : 0);
    const ExcerptThread reader = {
        excerpt, thread,
        .tail = options->last ? tail_new(thread, options->last, counted, excerpt->writer->wanted) : NULL};
    return g_memdup2(&reader, sizeof reader);
}

/* Follows the event, and returns whether it is in the excerpt. */
static bool admits(ExcerptThread *reader, const Event *event)
{
    const ExcerptOptions *options = &reader->excerpt->options;
    if (event->kind == EVENT_GAP)
        return true;
    const bool pushes = event_is_in(event, EVENTS_PUSHING);
    if (options->within && !reader->depth && !(pushes && function_set_has(options->within, event->function)))
        return false;
    reader->depth += pushes;
    const uint64_t level = reader->depth + (event->kind == EVENT_LIBRARY_CALL);
    reader->depth -= reader->depth && event_is_in(event, EVENTS_POPPING);
    return (!options->depth || level <= options->depth) && function_set_has(options->shown, event->function);
}

static void pass_on(ExcerptThread *reader, const Event *const *events, size_t count)
{
    const TraceWriter *writer = reader->excerpt->writer;
    reader->has_events = true;
    if (reader->tail) {
        tail_add(reader->tail, events, count);
        return;
    }
    if (!reader->written)
        reader->written = writer->begin(writer->context, reader->thread, &(Prelude){0});
    reader->excerpt->has_failed |= !writer->take(reader->written, events, count);
}

static bool take(void *state, const Event *const *events, size_t count)
{
    ExcerptThread *reader = state;
    const unsigned wanted = reader->excerpt->writer->wanted;
    for (size_t next = 0; next < count;) {
        const Event *chosen[BATCH];
        size_t chosen_count = 0;
        for (; next < count && chosen_count < BATCH; next++) {
            reader->has_gap |= events[next]->kind == EVENT_GAP;
            if (admits(reader, events[next]) && event_is_in(events[next], wanted))
                chosen[chosen_count++] = events[next];
        }
        if (chosen_count)
            pass_on(reader, chosen, chosen_count);
    }
    return !reader->excerpt->has_failed;
}

static void finish_writing(ExcerptThread *reader, TraceEnd end)
{
    Excerpt *excerpt = reader->excerpt;
    pass_on(reader, NULL, 0);
    if (reader->tail) {
        tail_end(reader->tail, end);
        excerpt->has_failed |= !tail_write(reader->tail, excerpt->writer);
    } else {
        excerpt->writer->end(reader->written, end);
    }
    excerpt->thread_count++;
    if ((reader->tail ? tail_has_gap(reader->tail) : reader->has_gap) && !excerpt->threads_with_gaps++)
        excerpt->first_with_gap = reader->thread->number;
}

static void end(void *state, TraceEnd how)
{
    ExcerptThread *reader = state;
    if (reader->has_events || !reader->excerpt->options.within)
        finish_writing(reader, how);
    g_clear_pointer(&reader->tail, tail_free);
    g_free(reader);
}

TraceSink excerpt_sink(Excerpt *excerpt)
{
    return (TraceSink){excerpt->writer->wanted | EVENTS_PUSHING | EVENTS_POPPING, excerpt, begin, take, NULL, end};
}
