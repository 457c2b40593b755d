/* What the replays of one folder's threads share: the units' routes, the events, and the stretches walked so far. */
#pragma once

#include "model/pair_table.h"
#include "model/trace/events.h"
#include "model/trace/route.h"

/*
 * Where a frame is: a region, a node of its route, and whether it is inside that node's call. Otherwise the node's step
 * is still to come. A region is a unit in one program, since the program decides which calls go to libraries.
 */
typedef uint64_t Spot;

enum { SPOT_NODE_SHIFT = 1, SPOT_REGION_SHIFT = 33, SPOT_BITS = 59 };

#define SPOT_INSIDE UINT64_C(1)
#define SPOT_ADRIFT (UINT64_C(1) << (SPOT_BITS - 1)) /* The frame has since gone on, to where is not known. */
#define NO_SPOT SPOT_ADRIFT                          /* Below a thread's first frame. */

typedef struct {
    const Route *route;
    GHashTable *traced_names; /* Of the functions that other units of the program can call. */
} Region;

typedef struct {
    unsigned wanted; /* As in TraceSink. */
    GArray *regions; /* Region 0 is none. */
    PairTable region_numbers, program_names, routes, functions;
    GHashTable *events;
    PairTable stretches;
    GPtrArray *owned_routes, *owned_names, *owned_stretches;
} Atlas;

Atlas *atlas_new(unsigned wanted);
void atlas_free(Atlas *atlas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Atlas, atlas_free)

/* The entry of one of a unit's functions, in the program that has `units`. NO_SPOT if it cannot be traced. */
Spot atlas_entry(Atlas *atlas, const GPtrArray *units, const Unit *unit, uint32_t function);

/* The one object for this event. Null if its kind is not wanted. */
const Event *atlas_event(Atlas *atlas, Event event);

static inline const Region *atlas_region(const Atlas *atlas, Spot spot)
{
    return &g_array_index(atlas->regions, Region, (spot & ~SPOT_ADRIFT) >> SPOT_REGION_SHIFT);
}

/* Whether a call to this name goes to a library. */
static inline bool region_lacks(const Region *region, const char *name)
{
    return *name && !g_hash_table_contains(region->traced_names, name);
}

static inline NodeId spot_node(Spot spot)
{
    return (NodeId)(spot >> SPOT_NODE_SHIFT);
}

/* Another node of the same region. */
static inline Spot spot_at(Spot spot, NodeId node)
{
    return spot >> SPOT_REGION_SHIFT << SPOT_REGION_SHIFT | (Spot)node << SPOT_NODE_SHIFT;
}
