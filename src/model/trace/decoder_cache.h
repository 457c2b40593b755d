/* What the replays of one folder's threads share: the units' routes, the events, and the transitions walked so far. */
#pragma once

#include "base/pair_table.h"
#include "model/trace/events.h"
#include "model/trace/route.h"

/*
 * Where a frame is: a linked unit, a node of its route, and whether it is inside that node's call. Otherwise the node's
 * step is still to come. A linked unit is a unit in one program, since the program decides which calls go to libraries.
 */
typedef uint64_t DecoderState;

enum { STATE_NODE_SHIFT = 1, STATE_LINKED_UNIT_SHIFT = 33, STATE_BITS = 59 };

#define STATE_INSIDE UINT64_C(1)
#define STATE_MOVED_ON (UINT64_C(1) << (STATE_BITS - 1)) /* The frame has since gone on, to where is not known. */
#define NO_DECODER_STATE STATE_MOVED_ON                  /* Below a thread's first frame. */

typedef struct {
    const Route *route;
    GHashTable *traced_names; /* Of the functions that other units of the program can call. */
} LinkedUnit;

typedef struct {
    unsigned wanted;      /* As in TraceSink. */
    GArray *linked_units; /* LinkedUnit 0 is none. */
    PairTable linked_unit_numbers, program_names, routes, functions;
    GHashTable *events;
    PairTable transitions;
    GPtrArray *owned_routes, *owned_names, *owned_transitions;
} DecoderCache;

DecoderCache *decoder_cache_new(unsigned wanted);
void decoder_cache_free(DecoderCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DecoderCache, decoder_cache_free)

/* The entry of one of a unit's functions, in the program that has `units`. NO_DECODER_STATE if it cannot be traced. */
DecoderState decoder_cache_entry(DecoderCache *cache, const GPtrArray *units, const Unit *unit, uint32_t function);

/* The one object for this event. Null if its kind is not wanted. */
const Event *decoder_cache_event(DecoderCache *cache, Event event);

static inline const LinkedUnit *decoder_cache_linked_unit(const DecoderCache *cache, DecoderState state)
{
    return &g_array_index(cache->linked_units, LinkedUnit, (state & ~STATE_MOVED_ON) >> STATE_LINKED_UNIT_SHIFT);
}

/* Whether a call to this name goes to a library. */
static inline bool linked_unit_lacks(const LinkedUnit *linked_unit, const char *name)
{
    return *name && !g_hash_table_contains(linked_unit->traced_names, name);
}

static inline NodeId state_node(DecoderState state)
{
    return (NodeId)(state >> STATE_NODE_SHIFT);
}

/* Another node of the same linked unit. */
static inline DecoderState state_at(DecoderState state, NodeId node)
{
    return state >> STATE_LINKED_UNIT_SHIFT << STATE_LINKED_UNIT_SHIFT | (DecoderState)node << STATE_NODE_SHIFT;
}
