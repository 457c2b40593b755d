/* Which tokens a unit's functions log, and what their calls reach. */
#pragma once

#include "graph/graph.h"

/* The values of both are stored in maps. */
typedef enum {
    LOG_EDGES, /* A token on each edge of a hitting set. */
    LOG_PATHS, /* Larus's baseline: the id of each path, where paths end at calls too. */
    LOGGING_COUNT,
} Logging;

typedef enum {
    CALL_QUIET, /* To code without probes that calls nothing with them, and returns. */
    CALL_KNOWN, /* To one of the unit's functions, which logs neither its entry nor its return. */
    CALL_OUT,   /* To anything. A token comes first, so that whatever happens in the call has a place. */
    CALL_MAYBE, /* The same, in a hidden branch that may not be taken. A node can have several. */
    CALL_KIND_COUNT,
} CallKind;

/* As --footpath-log has them. */
extern const char *const logging_names[LOGGING_COUNT];

typedef struct {
    uint32_t function; /* Its index in the unit. */
    NodeId node;
    CallKind kind;
    uint32_t target;  /* Of CALL_KNOWN: a function's index. Of CALL_MAYBE: its number in its function. */
    const char *name; /* Interned and demangled, without parameters. Empty for the unit's own, and through a pointer. */
    bool has_handler; /* An exception from it runs code of its function's. */
} TracedCall;

enum { MOST_TOKENS_IN_TURN = 8 };

/*
 * The tokens that a turn of some loop can log, in order. It logs a bit for each optional one, lowest first. If none is
 * optional, each turn has exactly one of them, and logs its index.
 */
typedef struct {
    uint8_t tokens[MOST_TOKENS_IN_TURN]; /* Then zeros. */
    uint8_t optional;                    /* A bit for each. */
} TurnPattern;

/* How many bits each turn logs. */
unsigned turn_pattern_width(const TurnPattern *pattern);

typedef struct {
    Logging logging;
    uint32_t entered_count; /* Of its functions, how many log TOKEN_ENTER and TOKEN_LEAVE. */
    GArray *calls;          /* Of TracedCall, by function and node. */
    GArray *tokens;         /* Of Token, by edge of the unit's Route. Empty until they are placed, and for LOG_PATHS. */
    GArray *patterns;       /* Of TurnPattern. */
    GPtrArray
        *cleanup_names; /* As in TracedCall, for the calls that only an exception leads to. They lie on no path. */
} TracePlan;

TracePlan *trace_plan_new(Logging logging);
void trace_plan_free(TracePlan *plan);
