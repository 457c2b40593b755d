#include "graph/completion.h"

/*
 * A way's riches are the number of nodes for each wanted edge, less 1 for each other edge without traffic. They only
 * fall as paths are chosen, so one reckoning serves for all the paths that are still as rich as it found.
 */
typedef struct {
    const Graph *graph;
    const uint64_t *edge_counts;
    bool *wanted;
    int64_t *riches; /* By node: of the best way on from it, as last reckoned. */
    EdgeId *untried; /* By node: the edges before this one have no such way left. */
} Prospect;

static int64_t riches_along(const Prospect *prospect, EdgeId edge)
{
    return prospect->riches[prospect->graph->edges[edge].to] +
           (prospect->wanted[edge] ? prospect->graph->node_count : -(int64_t)!prospect->edge_counts[edge]);
}

/* Returns the riches of the best path. */
static int64_t reckon(const Prospect *prospect)
{
    const Graph *graph = prospect->graph;
    int64_t most = 0;
    for (NodeId node = graph->node_count; node--;) {
        prospect->untried[node] = graph->first_edge[node];
        prospect->riches[node] = graph_out_degree(graph, node) ? INT32_MIN : 0;
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            prospect->riches[node] = MAX(prospect->riches[node], riches_along(prospect, edge));
        most = graph->in_degree[node] ? most : MAX(most, prospect->riches[node]);
    }
    return most;
}

/* Puts in `edges` a path that is as rich as its source was reckoned to be, if one is left. */
static bool find_path(const Prospect *prospect, NodeId source, GArray *edges)
{
    const Graph *graph = prospect->graph;
    g_array_set_size(edges, 0);
    for (NodeId node = source; graph_out_degree(graph, node);) {
        const EdgeId edge = prospect->untried[node];
        if (edge == graph->first_edge[node + 1] && node == source)
            return false;
        if (edge == graph->first_edge[node + 1]) {
            node = graph->edges[g_array_index(edges, EdgeId, edges->len - 1)].from;
            g_array_set_size(edges, edges->len - 1);
            prospect->untried[node]++;
        } else if (riches_along(prospect, edge) == prospect->riches[node]) {
            g_array_append_val(edges, edge);
            node = graph->edges[edge].to;
        } else {
            prospect->untried[node]++;
        }
    }
    return true;
}

GArray *completion_of(const Numbering *numbering, const bool *wanted, const uint64_t *edge_counts)
{
    const Graph *graph = numbering->graph;
    g_autofree bool *still_wanted = g_memdup2(wanted, graph->edge_count * sizeof(bool));
    g_autofree int64_t *riches = g_new0(int64_t, graph->node_count);
    g_autofree EdgeId *untried = g_new0(EdgeId, graph->node_count);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
    const Prospect prospect = {graph, edge_counts, still_wanted, riches, untried};
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    for (int64_t most = 0; (most = reckon(&prospect)) > 0;) {
        for (NodeId source = graph->node_count; source--;) {
            while (!graph->in_degree[source] && riches[source] == most && find_path(&prospect, source, edges)) {
                g_array_append_vals(ids, &(PathId){numbering_encode(numbering, edges)}, 1);
                for (guint i = 0; i < edges->len; i++)
                    still_wanted[g_array_index(edges, EdgeId, i)] = false;
            }
        }
    }
    return ids;
}
