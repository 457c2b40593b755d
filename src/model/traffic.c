#include "model/traffic.h"

/* A snapshot of a running program may hold an inherited prefix without the path that it belongs to. */
static void adjust(uint64_t *total, uint64_t count, bool subtract)
{
    *total = subtract ? *total - MIN(*total, count) : *total + count;
}

static void add_paths(Traffic *traffic, const GArray *paths, bool subtract)
{
    for (guint i = 0; i < paths->len; i++) {
        const CountedPath *counted = &g_array_index(paths, CountedPath, i);
        const Path *path = &counted->path;
        adjust(&traffic->steps[path->first], counted->count, subtract);
        for (guint j = 0; j < path->edges->len; j++) {
            const EdgeId edge = g_array_index(path->edges, EdgeId, j);
            adjust(&traffic->edges[edge], counted->count, subtract);
            adjust(&traffic->steps[path->function->graph->edges[edge].to], counted->count, subtract);
        }
    }
}

Traffic traffic_of(const Subject *subject)
{
    const Graph *graph = subject->function->graph;
    Traffic traffic = {g_new0(uint64_t, graph->node_count), g_new0(uint64_t, graph->edge_count)};
    add_paths(&traffic, subject->paths, false);
    add_paths(&traffic, subject->inherited, true);
    for (EdgeId id = 0; subject->edge_counts && id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        traffic.edges[id] += subject->edge_counts[id];
        traffic.steps[edge.from] += graph->in_degree[edge.from] ? 0 : subject->edge_counts[id];
        traffic.steps[edge.to] += subject->edge_counts[id];
    }
    return traffic;
}

void traffic_clear(Traffic *traffic)
{
    g_free(traffic->steps);
    g_free(traffic->edges);
}
