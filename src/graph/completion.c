#include "graph/completion.h"

/*
 * A way's score is the number of nodes for each wanted edge, less 1 for each other edge that has never run. Scores only
 * fall as paths are chosen, so one computation serves for all the paths that still score what it found.
 */
typedef struct {
    const Graph *graph;
    const uint64_t *edge_counts;
    bool *wanted;
    int64_t *scores; /* By node: of the best way on from it, as last computed. */
    EdgeId *untried; /* By node: the edges before this one have no such way left. */
} BestPaths;

static int64_t score_along(const BestPaths *best, EdgeId edge)
{
    return best->scores[best->graph->edges[edge].to] +
           (best->wanted[edge] ? best->graph->node_count : -(int64_t)!best->edge_counts[edge]);
}

/* Returns the score of the best path. */
static int64_t compute_scores(const BestPaths *best)
{
    const Graph *graph = best->graph;
    int64_t most = 0;
    for (NodeId node = graph->node_count; node--;) {
        best->untried[node] = graph->first_edge[node];
        best->scores[node] = graph_out_degree(graph, node) ? INT32_MIN : 0;
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            best->scores[node] = MAX(best->scores[node], score_along(best, edge));
        most = graph->in_degree[node] ? most : MAX(most, best->scores[node]);
    }
    return most;
}

/* Puts in `edges` a path that still has the score that was computed for its source, if one is left. */
static bool find_path(const BestPaths *best, NodeId source, GArray *edges)
{
    const Graph *graph = best->graph;
    g_array_set_size(edges, 0);
    for (NodeId node = source; graph_out_degree(graph, node);) {
        const EdgeId edge = best->untried[node];
        if (edge == graph->first_edge[node + 1] && node == source)
            return false;
        if (edge == graph->first_edge[node + 1]) {
            node = graph->edges[g_array_index(edges, EdgeId, edges->len - 1)].from;
            g_array_set_size(edges, edges->len - 1);
            best->untried[node]++;
        } else if (score_along(best, edge) == best->scores[node]) {
            g_array_append_val(edges, edge);
            node = graph->edges[edge].to;
        } else {
            best->untried[node]++;
        }
    }
    return true;
}

GArray *completion_of(const Numbering *numbering, const bool *wanted, const uint64_t *edge_counts)
{
    const Graph *graph = numbering->graph;
    g_autofree bool *still_wanted = g_memdup2(wanted, graph->edge_count * sizeof(bool));
    g_autofree int64_t *scores = g_new0(int64_t, graph->node_count);
    g_autofree EdgeId *untried = g_new0(EdgeId, graph->node_count);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
    const BestPaths best = {graph, edge_counts, still_wanted, scores, untried};
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    for (int64_t most = 0; (most = compute_scores(&best)) > 0;) {
        for (NodeId source = graph->node_count; source--;) {
            while (!graph->in_degree[source] && scores[source] == most && find_path(&best, source, edges)) {
                g_array_append_vals(ids, &(PathId){numbering_encode(numbering, edges)}, 1);
                for (guint i = 0; i < edges->len; i++)
                    still_wanted[g_array_index(edges, EdgeId, i)] = false;
            }
        }
    }
    return ids;
}
