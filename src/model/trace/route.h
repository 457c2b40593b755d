/*
 * A traced unit as one grammar, which both the plugin and the regenerator work from. A procedure has its function's
 * nodes and then an exit. The ends of loop turns and cuts get an edge to where they go on, and returns one to the exit.
 */
#pragma once

#include "graph/grammar.h"
#include "model/map/map.h"

typedef struct {
    const Unit *unit;
    Grammar *grammar;
    uint32_t *first_call; /* A node's calls are [first_call[n], first_call[n + 1]) in the plan. */

    /* For LOG_PATHS, in which a path ends at each edge that has a token. */
    PathId *values;    /* By edge: what it adds to the id. */
    bool *is_unlogged; /* By entry or call: it leads straight to a return, and that path is not logged. */
} Route;

/*
 * The unit must have a plan, and outlive the result. If its tokens are still to be placed, the edges that need one have
 * ANY_TOKEN. Null if the plan does not fit the unit.
 */
Route *route_new(const Unit *unit);

/* The same for a finished plan, solved. Null too unless the verifier finds it unambiguous. */
Route *route_verified(const Unit *unit);

void route_free(Route *route);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Route, route_free)

/* The function that a node belongs to, and the node's step; null for an exit. */
const Function *route_function(const Route *route, NodeId node);
const Step *route_step(const Route *route, NodeId node);

/* A node's NodeId in its function. */
NodeId route_local(const Route *route, NodeId node);

/* The first of a node's calls; or null. */
const TracedCall *route_call(const Route *route, NodeId node);

/* What is left beside the cursor at an entry or a statement. Never 0, and seldom the same for two near each other. */
static inline uint8_t route_checkpoint(const Function *function, NodeId node)
{
    return (uint8_t)((function->fingerprint + node) % UINT8_MAX + 1);
}
