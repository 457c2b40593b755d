/* A regenerated trace, as those who ask questions of it see it: threads, and the events of each in order. */
#pragma once

#include "model/map/path.h"

typedef enum {
    EVENT_CALL,         /* `function` is entered. */
    EVENT_RETURN,       /* It returns. */
    EVENT_UNWIND,       /* It is left at `node`, by longjmp or an exception. */
    EVENT_DECISION,     /* It takes `edge` out of `node`. */
    EVENT_LIBRARY_CALL, /* It calls `callee`, which has no probes, at `node`. Calls that follow may be callbacks. */
    EVENT_STATEMENT,    /* It starts the statement at `node`. */
    EVENT_TURN,         /* It goes round a loop, at `node`. */
    /* It is live at `node`, though not just called: after fork or a gap, or in a context that comes back. */
    EVENT_INSIDE,
    EVENT_SUSPEND, /* It goes out of sight at `node`, without returning: before a gap or a switch of context. */
    EVENT_GAP,     /* Steps are missing here. It has no function. */
    EVENT_KIND_COUNT,
} EventKind;

#define EVENT_BIT(kind) (1U << (kind))

/* The events that put a frame on the stack, and those that take one off. */
enum {
    EVENTS_PUSHING = EVENT_BIT(EVENT_CALL) | EVENT_BIT(EVENT_INSIDE),
    EVENTS_POPPING = EVENT_BIT(EVENT_RETURN) | EVENT_BIT(EVENT_UNWIND) | EVENT_BIT(EVENT_SUSPEND),
};

/* Events that are the same in all but `id` are one object, which lasts as long as the Regeneration that gave it. */
typedef struct {
    uint32_t id; /* Counts up from 0, so that what is known of an event can be kept in an array. */
    EventKind kind;
    const Function *function; /* One for all copies of a function, in whatever units. */
    NodeId node;
    EdgeId edge;
    const char *callee;     /* Interned and demangled, without parameters. */
    const Function *caller; /* Of EVENT_CALL, whose `node` is the caller's. Null for a thread's start or a signal. */
} Event;

/* `kinds` has an EVENT_BIT for each. */
static inline bool event_is_in(const Event *event, unsigned kinds)
{
    return EVENT_BIT(event->kind) & kinds;
}

/* For tables of Events, by all but their `id`. */
guint event_hash(const void *key);
gboolean events_equal(const void *left, const void *right);

/* Where it happens: for a call the place of the call if that is known, and for a return the function's last line. */
Position event_position(const Event *event);

/* Of EVENT_DECISION. */
Choice event_choice(const Event *event);

typedef enum {
    TRACE_WHOLE,    /* The thread ended, or its process exited. */
    TRACE_DIED,     /* Its process died. All that it logged is there. */
    TRACE_RUNNING,  /* It has more to come. */
    TRACE_AT_LIMIT, /* From here on, the thread went on unrecorded. */
    TRACE_NO_ROOM,
    TRACE_DAMAGED,
    TRACE_UNWANTED, /* The sink asked for no more. */
} TraceEnd;

typedef struct {
    uint32_t number; /* From 1, in the order in which threads began. */
    uint32_t parent; /* The number of the thread whose fork made it; or 0. */
    uint32_t pid, tid;
    uint64_t process, run; /* Their ids. */
    uint64_t started_ns;
    const char *command;
    bool keeps_last; /* A flight recorder may have dropped its first steps. Its events then begin with a gap. */
} TracedThread;

/* What takes the events. Several threads may be under way at once. */
typedef struct {
    unsigned wanted; /* An EVENT_BIT for each kind. */
    void *context;

    /* Returns the state that the thread's other calls get. `inherited` is from `fork`, or null. */
    void *(*begin)(void *context, const TracedThread *thread, void *inherited);

    /* Returns whether it wants more of this thread. */
    bool (*take)(void *state, const Event *const *events, size_t count);

    /* May be null. The thread forks here; the sink still owns what it returns for the child. */
    void *(*fork)(void *state);

    void (*end)(void *state, TraceEnd end);
} TraceSink;
