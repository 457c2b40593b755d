#include "model/project/edge_counts.h"

/* A snapshot of a running program may hold an inherited prefix without the path that it belongs to. */
static void adjust(uint64_t *total, uint64_t count, bool subtract)
{
    *total = subtract ? *total - MIN(*total, count) : *total + count;
}

static void add_path(EdgeCounts *edge_counts, const Path *path, uint64_t count, bool subtract)
{
    adjust(&edge_counts->steps[path->first], count, subtract);
    for (guint j = 0; j < path->edges->len; j++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, j);
        adjust(&edge_counts->edges[edge], count, subtract);
        adjust(&edge_counts->steps[path->function->graph->edges[edge].to], count, subtract);
    }
}

static void add_paths(EdgeCounts *edge_counts, const GArray *paths, bool subtract)
{
    for (guint i = 0; i < paths->len; i++)
        add_path(edge_counts, &g_array_index(paths, CountedPath, i).path, g_array_index(paths, CountedPath, i).count,
                 subtract);
}

static void add_edge(EdgeCounts *edge_counts, const Graph *graph, EdgeId id, uint64_t count)
{
    const Edge edge = graph->edges[id];
    edge_counts->edges[id] += count;
    edge_counts->steps[edge.from] += graph->in_degree[edge.from] ? 0 : count;
    edge_counts->steps[edge.to] += count;
}

static EdgeCounts edge_counts_new(const Graph *graph)
{
    return (EdgeCounts){g_new0(uint64_t, graph->node_count), g_new0(uint64_t, graph->edge_count)};
}

EdgeCounts edge_counts_of(const FunctionProfile *profiled)
{
    const Graph *graph = profiled->function->graph;
    EdgeCounts edge_counts = edge_counts_new(graph);
    add_paths(&edge_counts, profiled->paths, false);
    add_paths(&edge_counts, profiled->inherited, true);
    for (EdgeId id = 0; profiled->edge_counts && id < graph->edge_count; id++)
        add_edge(&edge_counts, graph, id, profiled->edge_counts[id]);
    return edge_counts;
}

static uint64_t function_of(const void *count)
{
    return ((const Count *)count)->function;
}

static void add_count(EdgeCounts *edge_counts, const Function *function, const Count *count)
{
    if (count->kind == COUNT_EDGE && count->edge < function->graph->edge_count)
        add_edge(edge_counts, function->graph, (EdgeId)count->edge, count->count);
    if (!count_is_of_runs(count) && count->kind != COUNT_INHERITED)
        return;
    g_auto(Path) path;
    if (path_init(&path, function, count->path, count_is_prefix(count) ? count->site : NO_NODE))
        add_path(edge_counts, &path, count->count, count->kind == COUNT_INHERITED);
}

EdgeCounts edge_counts_in(const Counts *counts, const Function *function)
{
    const Count *all = (const Count *)counts->data;
    const guint first = first_at_least(counts, function_of, function->key);
    if (first == counts->len || all[first].function != function->key)
        return (EdgeCounts){0};
    EdgeCounts edge_counts = edge_counts_new(function->graph);
    for (int subtracts = false; subtracts <= true; subtracts++)
        for (guint i = first; i < counts->len && all[i].function == function->key; i++)
            if ((all[i].kind == COUNT_INHERITED) == subtracts)
                add_count(&edge_counts, function, &all[i]);
    return edge_counts;
}

void edge_counts_clear(EdgeCounts *edge_counts)
{
    g_free(edge_counts->steps);
    g_free(edge_counts->edges);
}
