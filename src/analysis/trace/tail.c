#include "analysis/trace/tail.h"

enum { SLACK = 4096, MOST_UNCOUNTED = 1 << 20 };

struct Tail {
    const TracedThread *thread;
    uint32_t limit;
    unsigned counted, kept;
    const Event **events;
    size_t count, capacity;
    GPtrArray *frames; /* Those that are live before the first of `events`. */
    uint64_t dropped;  /* Of the counted kinds. */
    TraceEnd end;
};

Tail *tail_new(const TracedThread *thread, uint32_t limit, unsigned counted, unsigned kept)
{
    const Tail tail = {thread, limit, counted, counted | kept, .frames = g_ptr_array_new()};
    return g_memdup2(&tail, sizeof tail);
}

void tail_free(Tail *tail)
{
    g_free((void *)tail->events);
    g_ptr_array_unref(tail->frames);
    g_free(tail);
}

static size_t first_to_keep(const Tail *tail)
{
    size_t first = tail->count;
    for (size_t steps = 0, others = 0; first && steps < tail->limit && others < tail->limit + (size_t)MOST_UNCOUNTED;) {
        const Event *event = tail->events[--first];
        steps += event_is_in(event, tail->counted);
        others += !event_is_in(event, tail->counted);
    }
    return first;
}

static void trim(Tail *tail)
{
    const size_t first = first_to_keep(tail);
    for (size_t i = 0; i < first; i++) {
        const Event *event = tail->events[i];
        tail->dropped += event_is_in(event, tail->counted);
        if (event_is_in(event, EVENTS_PUSHING))
            g_ptr_array_add(tail->frames, (void *)event);
        else if (event_is_in(event, EVENTS_POPPING) && tail->frames->len)
            g_ptr_array_remove_index_fast(tail->frames, tail->frames->len - 1);
    }
    tail->count -= first;
    if (first)
        memmove((void *)tail->events, (const void *)(tail->events + first), tail->count * sizeof *tail->events);
}

static void resize(Tail *tail, size_t capacity)
{
    tail->capacity = capacity;
    tail->events = g_renew(const Event *, tail->events, capacity);
}

void tail_add(Tail *tail, const Event *const *events, size_t count)
{
    /* Trimming in batches costs less than a ring that follows the frames at every event. */
    if (tail->count + count > tail->capacity) {
        trim(tail);
        resize(tail, 2 * (tail->count + count) + SLACK);
    }
    for (size_t i = 0; i < count; i++)
        if (event_is_in(events[i], tail->kept))
            tail->events[tail->count++] = events[i];
}

void tail_end(Tail *tail, TraceEnd end)
{
    trim(tail);
    resize(tail, tail->count);
    tail->end = end;
}

static size_t count_untouched(const Tail *tail)
{
    size_t depth = tail->frames->len, lowest = depth;
    for (size_t i = 0; i < tail->count; i++) {
        depth += event_is_in(tail->events[i], EVENTS_PUSHING);
        depth -= depth && event_is_in(tail->events[i], EVENTS_POPPING);
        lowest = MIN(lowest, depth);
    }
    return lowest ? lowest - 1 : 0;
}

bool tail_write(const Tail *tail, const TraceWriter *writer)
{
    const Prelude prelude = {tail->dropped, (const Event *const *)tail->frames->pdata, tail->frames->len,
                             count_untouched(tail)};
    void *state = writer->begin(writer->context, tail->thread, &prelude);
    const bool is_written = writer->take(state, tail->events, tail->count);
    writer->end(state, tail->end);
    return is_written;
}

bool tail_has_gap(const Tail *tail)
{
    for (size_t i = 0; i < tail->count; i++)
        if (tail->events[i]->kind == EVENT_GAP)
            return true;
    return false;
}
