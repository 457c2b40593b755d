/* What checking a protocol has found. Its events last as long as the Regeneration that gave them. */
#pragma once

#include "analysis/protocol/automaton.h"
#include "model/trace/events.h"

enum { MOST_VIOLATIONS = 1000, FRAMES_KEPT = 32, STEPS_KEPT = 4 };

typedef enum {
    CAUSE_CALL, /* A call or a point came out of turn. The others leave the protocol unfinished. */
    CAUSE_THREAD_END,
    CAUSE_DEATH,
    CAUSE_RETURN, /* Of the function whose calls are checked. */
    CAUSE_UNWIND,
    CAUSE_COUNT,
} Cause;

/* A decision, or else a match of `symbol`. */
typedef struct {
    const Event *event;
    uint64_t time; /* In its thread's steps: calls, returns and decisions. */
    ProtocolSymbol symbol;
} EventAt;

typedef struct {
    const Function *function;
    Position at; /* Its line is 0 if it is not known, as where a signal came. */
} Caller;

/* Violations with the same place, cause and expectation are one. The rest is of the first of them. */
typedef struct {
    Cause cause;
    EventAt offender;     /* The match that came out of turn, or the last one of an unfinished protocol. */
    AutomatonState state; /* Which tells what was expected. */
    uint64_t count;
    bool starts_again; /* It would be none if the whole expression could repeat. */

    TracedThread thread;
    size_t depth;
    Caller stack[FRAMES_KEPT]; /* The innermost `depth` frames, or as many as fit; innermost first. */
    size_t step_count;
    EventAt steps[2 * STEPS_KEPT]; /* The last matches and the last decisions, oldest first. */
} Violation;

typedef struct {
    const Expression *expression;
    const Automaton *automaton;
    const char *per_call; /* The function whose calls are checked, as the user named it; or null for threads. */

    GPtrArray *violations;    /* The first MOST_VIOLATIONS. */
    uint64_t violation_count; /* With repeats, and with those that are not kept. */
    uint64_t matched;
    uint64_t *matches; /* By symbol. */

    /* Of threads, or of calls of `per_call`. */
    uint64_t scopes, scopes_with_matches;
    uint64_t left_open; /* Unfinished where the trace stops, though the thread went on. */
    uint64_t taken_up;  /* Checked from a point at which their state was not known. */

    uint64_t threads_with_gaps, threads_cut, threads_running;
} CheckResult;

/* The function in which a call is made, or a point or decision lies; for a call from untraced code, the callee. */
static inline const Function *moment_function(const EventAt *moment)
{
    return moment->event->caller ? moment->event->caller : moment->event->function;
}
