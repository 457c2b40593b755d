#include "analysis/feasibility/reach.h"

static bool is_on_line(const Step *step, Position at)
{
    return step_is_code(step->kind) && is_same_line(step->at, at);
}

typedef struct {
    NodeId node;
    PathId id;
    bool has_passed;
} PathPrefix;

GArray *paths_through_line(const Function *function, Position at, guint most, bool *is_all)
{
    const Graph *graph = function->graph;
    g_autofree bool *is_there = g_new0(bool, graph->node_count), *leads_there = g_new0(bool, graph->node_count);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(PathPrefix));
    for (NodeId node = graph->node_count; node--;) {
        const Step *step = &function->steps[node];
        leads_there[node] = is_there[node] = is_on_line(step, at);
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            leads_there[node] |= leads_there[graph->edges[edge].to];
        if (!graph->in_degree[node])
            g_array_append_vals(waiting, &(PathPrefix){node, function->numbering->source_value[node], false}, 1);
    }
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    while (waiting->len && ids->len < most) {
        const PathPrefix prefix = g_array_index(waiting, PathPrefix, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        if (!prefix.has_passed && !leads_there[prefix.node])
            continue;
        if (!graph_out_degree(graph, prefix.node))
            g_array_append_val(ids, prefix.id);
        for (EdgeId edge = graph->first_edge[prefix.node + 1]; edge-- > graph->first_edge[prefix.node];) {
            const PathPrefix longer = {graph->edges[edge].to, prefix.id + function->numbering->edge_value[edge],
                                       prefix.has_passed || is_there[prefix.node]};
            g_array_append_val(waiting, longer);
        }
    }
    *is_all = !waiting->len;
    return ids;
}

/* Edges rise along a path, so this looks at its part up to `last`. */
static bool passes_line(const Path *path, Position at, EdgeId last)
{
    const Function *function = path->function;
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        if (edge <= last && is_on_line(&function->steps[function->graph->edges[edge].from], at))
            return true;
    }
    return false;
}

void add_run_through_line(const FunctionProfile *profiled, Position at, GArray *ids)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < ids->len; i++)
        g_hash_table_add(listed, GSIZE_TO_POINTER(g_array_index(ids, PathId, i)));
    for (guint i = 0; i < profiled->paths->len; i++) {
        const Path *path = &g_array_index(profiled->paths, CountedPath, i).path;
        if (path->site == NO_NODE && passes_line(path, at, NO_EDGE) &&
            g_hash_table_add(listed, GSIZE_TO_POINTER(path->number)))
            g_array_append_val(ids, path->number);
    }
    g_array_sort(ids, compare_ids);
}

Verdict verdict_on_line(const Function *function, const PathVerdict *path_verdict, Position at)
{
    if (path_verdict->verdict != VERDICT_INFEASIBLE)
        return path_verdict->verdict;
    g_auto(Path) path;
    path_init(&path, function, path_verdict->path, NO_NODE);
    return passes_line(&path, at, conflict_end(path_verdict->solved->conflict)) ? VERDICT_UNKNOWN : VERDICT_INFEASIBLE;
}
