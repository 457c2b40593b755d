#include "model/project/edge_counts.h"

/* A snapshot of a running program may hold an inherited prefix without the path that it belongs to. */
static void adjust(uint64_t *total, uint64_t count, bool subtract)
{
    *total = subtract ? *total - MIN(*total, count) : *total + count;
}

static void add_paths(EdgeCounts *edge_counts, const GArray *paths, bool subtract)
{
    for (guint i = 0; i < paths->len; i++) {
        const CountedPath *counted = &g_array_index(paths, CountedPath, i);
        const Path *path = &counted->path;
        adjust(&edge_counts->steps[path->first], counted->count, subtract);
        for (guint j = 0; j < path->edges->len; j++) {
            const EdgeId edge = g_array_index(path->edges, EdgeId, j);
            adjust(&edge_counts->edges[edge], counted->count, subtract);
            adjust(&edge_counts->steps[path->function->graph->edges[edge].to], counted->count, subtract);
        }
    }
}

EdgeCounts edge_counts_of(const FunctionProfile *profiled)
{
    const Graph *graph = profiled->function->graph;
    EdgeCounts edge_counts = {g_new0(uint64_t, graph->node_count), g_new0(uint64_t, graph->edge_count)};
    add_paths(&edge_counts, profiled->paths, false);
    add_paths(&edge_counts, profiled->inherited, true);
    for (EdgeId id = 0; profiled->edge_counts && id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        edge_counts.edges[id] += profiled->edge_counts[id];
        edge_counts.steps[edge.from] += graph->in_degree[edge.from] ? 0 : profiled->edge_counts[id];
        edge_counts.steps[edge.to] += profiled->edge_counts[id];
    }
    return edge_counts;
}

void edge_counts_clear(EdgeCounts *edge_counts)
{
    g_free(edge_counts->steps);
    g_free(edge_counts->edges);
}
