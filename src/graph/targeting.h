/* What an edge profile says about where path probes are needed. `counts` is by edge of a path graph. */
#pragma once

#include "graph/numbering.h"

typedef struct {
    double share;      /* An edge is cold below this part of its branch, */
    uint64_t count;    /* unless it ran more often than this. */
    PathId most_paths; /* How many may be left. */
} ColdLimits;

/*
 * Returns the rising EdgeIds of cold edges without which the graph has at most `most_paths`, or null if there are no
 * such. It takes those that remove the most paths for the least frequency, and no more than it must. Every node keeps a
 * way out; one that can no longer be reached keeps only one.
 */
GArray *choose_cold_edges(const Graph *graph, const uint64_t *counts, ColdLimits limits);

/* The path from `source` that takes each branch's most travelled edge. */
typedef struct {
    GArray *edges;
    NodeId sink;
    double share; /* Of all paths from the source, if its branches are independent. */
} HottestPath;

HottestPath hottest_path_from(const Graph *graph, const uint64_t *counts, NodeId source);
void hottest_path_clear(HottestPath *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HottestPath, hottest_path_clear)
