/* Ball-Larus numbering: every path of a path graph gets its own id in [0, last_id]. */
#pragma once

#include "graph/graph.h"

typedef uint64_t PathId;

/* A path's id is its source's value plus the values of its edges. Each node's first edge has the value 0. */
typedef struct {
    const Graph *graph;
    PathId last_id;
    PathId *edge_value;
    PathId *source_value; /* By node. */
    GArray *sources;      /* Of NodeId, in order. */
    bool *is_cold;        /* By edge: no path takes it. */
} Numbering;

/* Returns null if the graph has more than 2^64 paths. The graph must outlive the result. */
Numbering *numbering_new(const Graph *graph);

/* The same for the paths that avoid the `cold` EdgeIds. Null too if that leaves some node with no way out. */
Numbering *numbering_without(const Graph *graph, const GArray *cold);

void numbering_free(Numbering *numbering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Numbering, numbering_free)

/* Appends the edges of path `id` to `edges`, in order, and returns its source. `id` must not be above last_id. */
NodeId numbering_decode(const Numbering *numbering, PathId id, GArray *edges);

/* The inverse, for a path that has an edge. */
PathId numbering_encode(const Numbering *numbering, const GArray *edges);

/*
 * Returns the NodeIds at which to cut a graph that is too large to number: paths that reach such a node end there,
 * and new ones start from it. Only nodes with several edges are chosen. One that `is_avoided` is chosen only if a run
 * of such nodes has too many paths by itself. That array may be null.
 */
GArray *numbering_choose_cuts(const Graph *graph, const bool *is_avoided);
