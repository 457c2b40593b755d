/*
 * A directed graph that never changes.
 *
 * A path graph is one in which every edge goes to a higher node. It is a function's control flow with each back edge
 * replaced by a sink and a source: a path runs from a source, which no edge enters, to a sink, which none leaves.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t NodeId;
typedef uint32_t EdgeId;

#define NO_NODE UINT32_MAX
#define NO_EDGE UINT32_MAX

typedef struct {
    NodeId from;
    NodeId to;
} Edge;

typedef struct {
    uint32_t node_count;
    uint32_t edge_count;
    Edge *edges;
    EdgeId *first_edge; /* The edges that leave n are [first_edge[n], first_edge[n + 1]). */
    uint32_t *in_degree;
} Graph;

/* Copies `edges`, which must be sorted by `from` and name only nodes below `node_count`. */
Graph *graph_new(uint32_t node_count, const Edge *edges, uint32_t edge_count);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* The same nodes with every edge turned round. */
Graph *graph_reversed(const Graph *graph);

static inline uint32_t graph_out_degree(const Graph *graph, NodeId node)
{
    return graph->first_edge[node + 1] - graph->first_edge[node];
}

/* A depth-first search that takes each node's edges in order. */
typedef struct {
    GArray *postorder; /* Of NodeId: the nodes that were reached. */
    NodeId *parent;    /* By node: NO_NODE for a root or a node that was not reached. */
    bool *retreating;  /* By edge: it goes to a node whose search is not over. Every cycle has one. */
} Search;

Search *search_new(const Graph *graph, const NodeId *roots, uint32_t root_count);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

/* Arrays of uint32_t: all indexes below `count`, heaviest first and ties in order; and those that are flagged. */
GArray *indexes_by_weight(const uint64_t *weights, uint32_t count);
GArray *indexes_of_flags(const bool *flags, uint32_t count);
