/* What is remembered of a thread, to explain a violation: its frames, and its last few steps. */
#pragma once

#include "analysis/protocol/check_result.h"

typedef struct {
    EventAt moments[STEPS_KEPT];
    uint64_t count;
} Recent;

/* All zeros is an empty history. */
typedef struct {
    uint64_t time;
    Recent decisions;
    const Event **frames; /* The events that pushed them, outermost first. */
    size_t depth, capacity;
} ThreadHistory;

static inline void recent_add(Recent *recent, EventAt moment)
{
    recent->moments[recent->count++ % STEPS_KEPT] = moment;
}

/* There must be one. */
static inline EventAt recent_last(const Recent *recent)
{
    return recent->moments[(recent->count - 1) % STEPS_KEPT];
}

static inline void thread_history_push(ThreadHistory *history, const Event *event)
{
    if (G_UNLIKELY(history->depth == history->capacity)) {
        history->capacity = 2 * history->capacity + FRAMES_KEPT;
        history->frames = g_renew(const Event *, history->frames, history->capacity);
    }
    history->frames[history->depth++] = event;
}

/* Fills in a violation's stack and steps. `now` is what the innermost frame is doing, or null if unknown. */
void thread_history_explain(const ThreadHistory *history, const Recent *matches, const Event *now,
                            Violation *violation);
