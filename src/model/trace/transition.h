/*
 * What happens from one state when one token comes next. It is worked out once, by walking the route, and ends where
 * the token is logged or where the frame returns. Regeneration is then a lookup or two for each token.
 */
#pragma once

#include "model/profile/counts.h"
#include "model/trace/decoder_cache.h"

/* What says where to go. Each has a number. */
typedef enum {
    CUE_BYTE,       /* A token of one byte. */
    CUE_CASE,       /* As TOKEN_CASE. */
    CUE_MAYBE_CALL, /* As TOKEN_MAYBE_CALL, and above MAYBE_CALL_BITS the id of the path so far. */
    CUE_PATH,       /* A path's id. */
    CUE_ENTRY,      /* The DecoderState at which a function is entered from outside. */
    CUE_STEP,       /* The route's edge to take, or NO_EDGE if there is no choice. One step is made. */
} CueKind;

enum { MAYBE_CALL_BITS = 16 };

typedef struct {
    DecoderState state;
    PathId sum;     /* The id of the first Ball-Larus path that begins as the current one has. */
    uint64_t depth; /* As in TraceCursor if it logged TOKEN_ENTER, and otherwise 0. */
} DecoderFrame;

/* Events are copied this many at a time, so they are followed by room for as many. There is room for a frame too. */
enum { EVENTS_AT_ONCE = 4 };

typedef struct {
    bool fits;      /* If not, no run could have logged the cue there, and nothing else is set. */
    bool takes_cue; /* If not, the cue still comes next. */
    bool returns;   /* The frame that it starts in. */
    bool ends_path; /* The one that this frame was on. */
    uint32_t event_count, push_count, path_count;
    DecoderState state; /* Of that frame, afterwards. */
    DecoderFrame *pushed;
    PathId added;             /* To its sum, before the path ends. */
    PathId next_sum;          /* Its sum afterwards, if the path ends. */
    const Function *function; /* Null if it has counters of its own. */
    uint64_t times;           /* For whoever counts paths. */
    Count *paths;             /* Those that lie wholly within it. */
    const Event *events[];
} Transition;

/* Works it out afresh. The cache owns the result. */
Transition *transition_walk(DecoderCache *cache, DecoderState state, CueKind kind, uint64_t number);

/* The same, but only the first time. */
static inline Transition *transition_from(DecoderCache *cache, DecoderState state, CueKind kind, uint64_t number)
{
    uint64_t *known = pair_table_at(&cache->transitions, state | (uint64_t)kind << STATE_BITS, number);
    if (G_UNLIKELY(!*known))
        *known = (uintptr_t)transition_walk(cache, state, kind, number);
    return GSIZE_TO_POINTER(*known);
}
