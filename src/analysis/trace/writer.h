/* What takes a part of a trace, and shows it. */
#pragma once

#include "model/trace/events.h"

/* The events that are steps: what --last counts, and what JSON lists. */
enum {
    EVENTS_STEPS = EVENT_BIT(EVENT_CALL) | EVENT_BIT(EVENT_RETURN) | EVENT_BIT(EVENT_UNWIND) | EVENT_BIT(EVENT_DECISION)
};

/* What came before the first event that a writer gets. All zeros if nothing did. */
typedef struct {
    uint64_t steps;
    const Event *const *frames; /* The events that pushed the frames which are still live, outermost first. */
    size_t frame_count;
    size_t untouched; /* How many of those stay below the top of the stack from here on. */
} Prelude;

typedef struct {
    unsigned wanted; /* An EVENT_BIT for each kind. It gets no others. */
    void *context;

    /* Returns the state that the thread's other calls get. `thread` outlives it; `prelude` does not. */
    void *(*begin)(void *context, const TracedThread *thread, const Prelude *prelude);

    /* Returns false if its output has failed. */
    bool (*take)(void *state, const Event *const *events, size_t count);

    void (*end)(void *state, TraceEnd end);

    /* Completes the output, and frees `context`. */
    void (*close)(void *context);
} TraceWriter;
