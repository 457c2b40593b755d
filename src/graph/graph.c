#include "graph/graph.h"

Graph *graph_new(uint32_t node_count, const Edge *edges, uint32_t edge_count)
{
    Graph *graph = g_new(Graph, 1);
    graph->node_count = node_count;
    graph->edge_count = edge_count;
    graph->edges = g_memdup2(edges, edge_count * sizeof *edges);
    graph->first_edge = g_new0(EdgeId, (gsize)node_count + 1);
    graph->in_degree = g_new0(uint32_t, (gsize)node_count + 1);
    for (EdgeId edge = 0; edge < edge_count; edge++) {
        graph->first_edge[edges[edge].from + 1]++;
        graph->in_degree[edges[edge].to]++;
    }
    for (NodeId node = 0; node < node_count; node++)
        graph->first_edge[node + 1] += graph->first_edge[node];
    return graph;
}

void graph_free(Graph *graph)
{
    if (!graph)
        return;
    g_free(graph->edges);
    g_free(graph->first_edge);
    g_free(graph->in_degree);
    g_free(graph);
}

Graph *graph_reversed(const Graph *graph)
{
    g_autofree EdgeId *next = g_new0(EdgeId, (gsize)graph->node_count + 1);
    for (NodeId node = 0; node < graph->node_count; node++)
        next[node + 1] = next[node] + graph->in_degree[node];
    g_autofree Edge *edges = g_new0(Edge, graph->edge_count);
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        edges[next[edge.to]++] = (Edge){edge.to, edge.from};
    }
    return graph_new(graph->node_count, edges, graph->edge_count);
}

typedef enum { UNSEEN, OPEN, DONE } SearchFrame;

/* Parents stand in for a stack, so that a function of any size can be searched. */
static void search_from(const Graph *graph, NodeId root, Search *search, SearchFrame *progress, EdgeId *next_edge)
{
    progress[root] = OPEN;
    for (NodeId node = root; node != NO_NODE;) {
        if (next_edge[node] == graph->first_edge[node + 1]) {
            progress[node] = DONE;
            g_array_append_val(search->postorder, node);
            node = search->parent[node];
            continue;
        }
        const EdgeId edge = next_edge[node]++;
        const NodeId to = graph->edges[edge].to;
        search->retreating[edge] = progress[to] == OPEN;
        if (progress[to] == UNSEEN) {
            progress[to] = OPEN;
            search->parent[to] = node;
            node = to;
        }
    }
}

Search *search_new(const Graph *graph, const NodeId *roots, uint32_t root_count)
{
    Search *search = g_new(Search, 1);
    search->postorder = g_array_sized_new(false, false, sizeof(NodeId), graph->node_count);
    search->parent = g_new(NodeId, graph->node_count);
    search->retreating = g_new0(bool, graph->edge_count);
    for (NodeId node = 0; node < graph->node_count; node++)
        search->parent[node] = NO_NODE;

    g_autofree SearchFrame *progress = g_new0(SearchFrame, graph->node_count);
    g_autofree EdgeId *next_edge = g_memdup2(graph->first_edge, graph->node_count * sizeof(EdgeId));
    for (uint32_t i = 0; i < root_count; i++)
        if (progress[roots[i]] == UNSEEN)
            search_from(graph, roots[i], search, progress, next_edge);
    return search;
}

void search_free(Search *search)
{
    g_array_unref(search->postorder);
    g_free(search->parent);
    g_free(search->retreating);
    g_free(search);
}

static int heaviest_first(const void *left, const void *right, void *weights)
{
    const uint64_t *weight = weights;
    const uint64_t first = weight[*(const uint32_t *)left], second = weight[*(const uint32_t *)right];
    return (first < second) - (first > second);
}

GArray *indexes_by_weight(const uint64_t *weights, uint32_t count)
{
    GArray *indexes = g_array_sized_new(false, false, sizeof(uint32_t), count);
    for (uint32_t index = 0; index < count; index++)
        g_array_append_val(indexes, index);
    g_array_sort_with_data(indexes, heaviest_first, (void *)weights);
    return indexes;
}

GArray *indexes_of_flags(const bool *flags, uint32_t count)
{
    GArray *indexes = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t index = 0; index < count; index++)
        if (flags[index])
            g_array_append_val(indexes, index);
    return indexes;
}
