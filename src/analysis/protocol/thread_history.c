#include "analysis/protocol/thread_history.h"

/* `inner` is what the frame does next: the event that pushed the frame above it, if there is one. */
static Caller describe_frame(const Event *pushed, const Event *inner)
{
    const Caller unplaced = {pushed->function, {pushed->function->at.file, 0, 0}};
    if (!inner)
        return unplaced;
    const Event *witness = inner->kind == EVENT_INSIDE ? pushed : inner;
    return witness->kind == EVENT_CALL && !witness->caller ? unplaced
                                                           : (Caller){pushed->function, event_position(witness)};
}

static void add_steps(Violation *violation, const Recent *recent)
{
    for (uint64_t i = recent->count - MIN(recent->count, STEPS_KEPT); i < recent->count; i++)
        violation->steps[violation->step_count++] = recent->moments[i % STEPS_KEPT];
}

/* A point takes no time, so the sort must be stable. */
static int by_time(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return COMPARE(((const EventAt *)left)->time, ((const EventAt *)right)->time);
}

void thread_history_explain(const ThreadHistory *history, const Recent *matches, const Event *now, Violation *violation)
{
    violation->depth = history->depth;
    for (size_t i = 0; i < MIN(history->depth, FRAMES_KEPT); i++) {
        const Event **frame = &history->frames[history->depth - 1 - i];
        violation->stack[i] = describe_frame(frame[0], i ? frame[1] : now);
    }
    add_steps(violation, &history->decisions);
    add_steps(violation, matches);
    g_qsort_with_data(violation->steps, (gint)violation->step_count, sizeof(EventAt), by_time, NULL);
}
