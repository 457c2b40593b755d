/* Minimum cuts, by Dinic's method. */
#pragma once

#include "graph/graph.h"

#define UNCUTTABLE (UINT64_MAX / 2)

typedef struct {
    NodeId from, to;
    uint64_t capacity; /* Those that can be cut must add up to less than UNCUTTABLE. */
} Conduit;

/* Flags the nodes on the sink's side of the cheapest cut that is nearest to it. `conduits` is of Conduit. For g_free.
 */
bool *min_cut(uint32_t node_count, const GArray *conduits, NodeId source, NodeId sink);
