#include "graph/targeting.h"

enum { ROUND_GROWTH = 8 };

static uint64_t count_leaving(const Graph *graph, const uint64_t *counts, NodeId node)
{
    uint64_t total = 0;
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        total += counts[edge];
    return total;
}

static EdgeId hottest_edge(const Graph *graph, const uint64_t *counts, NodeId node)
{
    EdgeId hottest = graph->first_edge[node];
    for (EdgeId edge = hottest; edge < graph->first_edge[node + 1]; edge++)
        hottest = counts[edge] > counts[hottest] ? edge : hottest;
    return hottest;
}

HottestPath hottest_path_from(const Graph *graph, const uint64_t *counts, NodeId source)
{
    HottestPath path = {g_array_new(false, false, sizeof(EdgeId)), source, 1};
    while (graph_out_degree(graph, path.sink)) {
        const EdgeId edge = hottest_edge(graph, counts, path.sink);
        path.share *= (double)counts[edge] / (double)MAX(count_leaving(graph, counts, path.sink), 1);
        g_array_append_val(path.edges, edge);
        path.sink = graph->edges[edge].to;
    }
    return path;
}

void hottest_path_clear(HottestPath *path)
{
    g_array_unref(path->edges);
}

typedef struct {
    const Graph *graph;
    bool *is_cold;          /* By edge: it has been removed. */
    double *before, *after; /* By node: the paths that lead to it, and on from it. */
} Pruning;

static double count_paths(const Pruning *pruning)
{
    const Graph *graph = pruning->graph;
    for (NodeId node = 0; node < graph->node_count; node++) {
        pruning->before[node] = !graph->in_degree[node];
        pruning->after[node] = !graph_out_degree(graph, node);
    }
    for (EdgeId forwards = 0, backwards = graph->edge_count - 1; forwards < graph->edge_count;
         forwards++, backwards--) {
        if (!pruning->is_cold[forwards])
            pruning->before[graph->edges[forwards].to] += pruning->before[graph->edges[forwards].from];
        if (!pruning->is_cold[backwards])
            pruning->after[graph->edges[backwards].from] += pruning->after[graph->edges[backwards].to];
    }
    double total = 0;
    for (NodeId node = 0; node < graph->node_count; node++)
        total += graph->in_degree[node] ? 0 : pruning->after[node];
    return total;
}

static bool *find_candidates(const Graph *graph, const uint64_t *counts, ColdLimits limits)
{
    bool *candidates = g_new0(bool, graph->edge_count);
    for (NodeId node = 0; node < graph->node_count; node++) {
        const EdgeId kept = hottest_edge(graph, counts, node);
        const double limit = limits.share * (double)MAX(count_leaving(graph, counts, node), 1);
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            candidates[edge] = edge != kept && (double)counts[edge] < limit && counts[edge] <= limits.count;
    }
    return candidates;
}

/* Returns how many it found to remove. */
static guint remove_best(const Pruning *pruning, const uint64_t *counts, const bool *candidates, guint most)
{
    const Graph *graph = pruning->graph;
    g_autofree uint64_t *worth = g_new0(uint64_t, graph->edge_count);
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        /* Positive doubles are ordered as their bits are. */
        const double gain = pruning->before[edge.from] * pruning->after[edge.to] / ((double)counts[id] + 1);
        if (candidates[id] && !pruning->is_cold[id])
            memcpy(&worth[id], &gain, sizeof gain);
    }
    g_autoptr(GArray) order = indexes_by_weight(worth, graph->edge_count);
    guint removed = 0;
    while (removed < MIN(most, order->len) && worth[g_array_index(order, EdgeId, removed)])
        pruning->is_cold[g_array_index(order, EdgeId, removed++)] = true;
    return removed;
}

GArray *choose_cold_edges(const Graph *graph, const uint64_t *counts, ColdLimits limits)
{
    g_autofree bool *candidates = find_candidates(graph, counts, limits), *is_cold = g_new0(bool, graph->edge_count);
    g_autofree double *before = g_new0(double, graph->node_count), *after = g_new0(double, graph->node_count);
    const Pruning pruning = {graph, is_cold, before, after};
    for (guint removed = 0; count_paths(&pruning) > (double)limits.most_paths;) {
        const guint more = remove_best(&pruning, counts, candidates, 1 + removed / ROUND_GROWTH);
        if (!more)
            return NULL;
        removed += more;
    }
    for (NodeId node = 0; node < graph->node_count; node++) {
        const EdgeId kept = hottest_edge(graph, counts, node);
        for (EdgeId edge = graph->first_edge[node]; before[node] == 0 && edge < graph->first_edge[node + 1]; edge++)
            is_cold[edge] = edge != kept;
    }
    return indexes_of_flags(is_cold, graph->edge_count);
}
