#include "graph/numbering.h"

__extension__ typedef unsigned __int128 WideCount;

static const WideCount most_paths = (WideCount)UINT64_MAX + 1;

static bool value_edges(Numbering *numbering, WideCount *paths)
{
    const Graph *graph = numbering->graph;
    for (NodeId node = graph->node_count; node--;) {
        paths[node] = graph_out_degree(graph, node) ? 0 : 1;
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            numbering->edge_value[edge] = (PathId)paths[node];
            paths[node] += numbering->is_cold[edge] ? 0 : paths[graph->edges[edge].to];
        }
        if (!paths[node] || paths[node] > most_paths)
            return false;
    }
    return true;
}

Numbering *numbering_without(const Graph *graph, const GArray *cold)
{
    g_autoptr(Numbering) numbering = g_new0(Numbering, 1);
    numbering->graph = graph;
    numbering->edge_value = g_new(PathId, graph->edge_count);
    numbering->source_value = g_new0(PathId, graph->node_count);
    numbering->sources = g_array_new(false, false, sizeof(NodeId));
    numbering->is_cold = g_new0(bool, graph->edge_count);
    for (guint i = 0; cold && i < cold->len; i++)
        numbering->is_cold[g_array_index(cold, EdgeId, i)] = true;

    g_autofree WideCount *paths = g_new0(WideCount, graph->node_count);
    if (!value_edges(numbering, paths))
        return NULL;
    WideCount total = 0;
    for (NodeId node = 0; node < graph->node_count; node++) {
        if (graph->in_degree[node])
            continue;
        g_array_append_val(numbering->sources, node);
        numbering->source_value[node] = (PathId)total;
        total += paths[node];
    }
    numbering->last_id = (PathId)(total - 1);
    return total > most_paths ? NULL : g_steal_pointer(&numbering);
}

Numbering *numbering_new(const Graph *graph)
{
    return numbering_without(graph, NULL);
}

void numbering_free(Numbering *numbering)
{
    if (!numbering)
        return;
    g_free(numbering->edge_value);
    g_free(numbering->source_value);
    g_free(numbering->is_cold);
    g_array_unref(numbering->sources);
    g_free(numbering);
}

/* The last index in [first, end) whose value is at most `id`. `order` maps indexes to `values`, if it is given. */
static uint32_t last_not_above(const PathId *values, const NodeId *order, uint32_t first, uint32_t end, PathId id)
{
    while (end - first > 1) {
        const uint32_t middle = first + (end - first) / 2;
        if (values[order ? order[middle] : middle] <= id)
            first = middle;
        else
            end = middle;
    }
    return order ? order[first] : first;
}

NodeId numbering_decode(const Numbering *numbering, PathId id, GArray *edges)
{
    const Graph *graph = numbering->graph;
    const NodeId *sources = (const NodeId *)numbering->sources->data;
    const NodeId source = last_not_above(numbering->source_value, sources, 0, numbering->sources->len, id);
    id -= numbering->source_value[source];
    EdgeId batch[64]; /* Appending one at a time would take most of the time. */
    for (NodeId node = source; graph_out_degree(graph, node);) {
        guint count = 0;
        for (; count < G_N_ELEMENTS(batch) && graph_out_degree(graph, node); count++) {
            batch[count] =
                last_not_above(numbering->edge_value, NULL, graph->first_edge[node], graph->first_edge[node + 1], id);
            id -= numbering->edge_value[batch[count]];
            node = graph->edges[batch[count]].to;
        }
        g_array_append_vals(edges, batch, count);
    }
    return source;
}

PathId numbering_encode(const Numbering *numbering, const GArray *edges)
{
    PathId id = numbering->source_value[numbering->graph->edges[g_array_index(edges, EdgeId, 0)].from];
    for (guint i = 0; i < edges->len; i++)
        id += numbering->edge_value[g_array_index(edges, EdgeId, i)];
    return id;
}

/* `weights` is by node: how many times over its paths count against the limit. */
static GArray *cut_at_limit(const Graph *graph, const double *weights)
{
    /* Each source and each edge of a cut then starts at most this many paths, so that all of them fit. */
    const uint64_t limit = UINT64_MAX / ((uint64_t)graph->node_count + graph->edge_count);
    GArray *cuts = g_array_new(false, false, sizeof(NodeId));
    g_autofree uint64_t *paths = g_new0(uint64_t, graph->node_count);
    for (NodeId node = graph->node_count; node--;) {
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            paths[node] += paths[graph->edges[edge].to];
        const bool is_cut = paths[node] > limit || (weights && (double)paths[node] * weights[node] > (double)limit);
        if (is_cut)
            g_array_append_val(cuts, node);
        if (is_cut || !paths[node])
            paths[node] = 1;
    }
    return cuts;
}

/* A node that may be cut answers for all the ways to it from the last such nodes, and so leaves them room. */
static double *weigh_by_ways_in(const Graph *graph, const bool *is_avoided)
{
    const double room_for_other_ways_out = 16;
    double *weights = g_new0(double, graph->node_count);
    for (NodeId node = 0; node < graph->node_count; node++) {
        const bool may_be_cut = graph_out_degree(graph, node) > 1 && !is_avoided[node];
        const double ways = MAX(weights[node], 1);
        weights[node] = may_be_cut ? ways * room_for_other_ways_out : 0;
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            weights[graph->edges[edge].to] += may_be_cut ? 1 : ways;
    }
    return weights;
}

GArray *numbering_choose_cuts(const Graph *graph, const bool *is_avoided)
{
    g_autoptr(GArray) fewest = cut_at_limit(graph, NULL);
    for (guint i = 0; is_avoided && i < fewest->len; i++) {
        if (is_avoided[g_array_index(fewest, NodeId, i)]) {
            g_autofree double *weights = weigh_by_ways_in(graph, is_avoided);
            return cut_at_limit(graph, weights);
        }
    }
    return g_steal_pointer(&fewest);
}
