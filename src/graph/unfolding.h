/*
 * A graph in which a node may have several versions, one for each thing that can be known on coming to it. Every walk
 * through the graph is one walk through the versions, so code that is copied to match computes the same.
 */
#pragma once

#include "graph/graph.h"

/* A stretch of execution. Those that do not begin at an entry go on from where others end. */
typedef struct {
    GArray *nodes, *edges;
    double count;
    bool is_first;
} ProfileRoute;

/* An array of ProfileRoute, which owns theirs. */
GArray *routes_new(void);

/* Adds one with no nodes yet. The address holds until the next call. */
ProfileRoute *routes_add(GArray *routes, double count, bool is_first);

/* Keeps the `most` commonest whole, and replaces the others by one route for each of their entries and edges. */
void routes_thin(GArray *routes, const Graph *graph, guint most);

typedef struct {
    NodeId to;     /* A version; NO_NODE if what is known rules this way out. */
    double saving; /* Each time that it is taken. */
    double flow;
} RouteStep;

typedef struct {
    NodeId node;
    GBytes *state; /* Null for the node's plain version, whose number is the node's own. */
    NodeId next;   /* Another version of the node, or NO_NODE. */
    guint first_way;
    double saving; /* Each time that it runs. */
    double runs;
} BlockVersion;

typedef struct {
    const Graph *graph; /* Node 0 is its entry. */
    GArray *versions, *ways;
} Unfolding;

enum { MOST_VERSIONS = 256 };

/* It starts with the plain versions alone. */
Unfolding unfolding_of(const Graph *graph);
void unfolding_clear(Unfolding *unfolding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unfolding, unfolding_clear)

static inline BlockVersion *unfolding_version(const Unfolding *unfolding, NodeId version)
{
    return &g_array_index(unfolding->versions, BlockVersion, version);
}

static inline RouteStep *unfolding_way(const Unfolding *unfolding, NodeId version, EdgeId edge)
{
    const BlockVersion *from = unfolding_version(unfolding, version);
    return &g_array_index(unfolding->ways, RouteStep,
                          from->first_way + edge - unfolding->graph->first_edge[from->node]);
}

/* Points a way at the version with this state, which is added unless there are too many. Addresses then change. */
void unfolding_lead(Unfolding *unfolding, NodeId version, EdgeId edge, const void *state, size_t size);

/*
 * Sets `runs` and `flow`. Within a route they are exact; where routes meet, the next is taken to depend only on the
 * version there. Unless it is null, `unfolded` gets the routes in terms of versions, without edges.
 */
void unfolding_measure(Unfolding *unfolding, const GArray *routes, GArray *unfolded);

/* Leads ways back to plain versions from those that seldom run, and from those that lead to no saving. */
void unfolding_fold_back(Unfolding *unfolding);

double unfolding_saving(const Unfolding *unfolding);

/* Its nodes are the versions. */
Graph *unfolding_graph(const Unfolding *unfolding);
