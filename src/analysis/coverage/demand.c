#include "analysis/coverage/demand.h"

static bool leads_into_excluded_lines(const Function *function, const Scope *scope, NodeId node)
{
    const Graph *graph = function->graph;
    /* A case's label, or the brace of a loop's body, is no reason to demand the excluded lines after it. */
    for (int passed = 0; passed < 2 && function->steps[node].kind == STEP_STATEMENT; passed++) {
        if (scope_excludes(scope, function->steps[node].at, EXCLUDED_LINES))
            return true;
        node = graph->edges[graph->first_edge[node]].to;
    }
    return false;
}

static bool may_waive(const Function *function, const EdgeCounts *edge_counts, const Scope *scope, EdgeId id)
{
    const Edge edge = function->graph->edges[id];
    const Step *step = &function->steps[edge.from];
    /* The guard of an inline variable is the compiler's affair. */
    const bool is_guard = function->is_implicit && step->kind == STEP_HIDDEN;
    return graph_out_degree(function->graph, edge.from) > 1 && !edge_counts->edges[id] &&
           (is_guard || scope_excludes(scope, step->at, EXCLUDED_BRANCHES) ||
            leads_into_excluded_lines(function, scope, edge.to));
}

typedef struct {
    const Function *function;
    GArray *order; /* Of NodeId: the nodes that have been reached. */
    bool *reached;
    NodeId *parent;
    EdgeId *way_in;
} Reach;

static void reach_node(Reach *reach, NodeId node, NodeId parent, EdgeId way_in)
{
    if (reach->reached[node])
        return;
    reach->reached[node] = true;
    reach->parent[node] = parent;
    reach->way_in[node] = way_in;
    g_array_append_val(reach->order, node);
}

/* Follows open edges, back edges and cuts from the nodes not yet visited. Notes the closed edges that it meets. */
static void reach_on(Reach *reach, guint visited, const bool *open, GArray *closed)
{
    const Graph *graph = reach->function->graph;
    for (; visited < reach->order->len; visited++) {
        const NodeId node = g_array_index(reach->order, NodeId, visited);
        const Step *step = &reach->function->steps[node];
        if (step->kind == STEP_LOOP_END || step->kind == STEP_CUT_END)
            reach_node(reach, step->next, node, NO_EDGE);
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            if (open[edge])
                reach_node(reach, graph->edges[edge].to, node, edge);
            else
                g_array_append_val(closed, edge);
        }
    }
}

static Reach reach_from_roots(const Function *function, const Scope *scope)
{
    const uint32_t count = function->graph->node_count;
    Reach reach = {function, g_array_new(false, false, sizeof(NodeId)), g_new0(bool, count), g_new0(NodeId, count),
                   g_new0(EdgeId, count)};
    for (NodeId node = 0; node < count; node++) {
        const Step *step = &function->steps[node];
        if (!node || (step->kind == STEP_CATCH && !scope_excludes(scope, step->at, EXCLUDED_EXCEPTIONS)))
            reach_node(&reach, node, NO_NODE, NO_EDGE);
    }
    return reach;
}

static void reach_clear(Reach *reach)
{
    g_array_unref(reach->order);
    g_free(reach->reached);
    g_free(reach->parent);
    g_free(reach->way_in);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reach, reach_clear)

/* Reaches every node across as few closed edges as it can, and opens those on the way to code that counts. */
static void open_ways_to_code(const Function *function, const Scope *scope, bool *open)
{
    g_auto(Reach) reach = reach_from_roots(function, scope);
    g_autoptr(GArray) closed = g_array_new(false, false, sizeof(EdgeId));
    reach_on(&reach, 0, open, closed);
    for (guint i = 0; i < closed->len; i++) {
        const EdgeId id = g_array_index(closed, EdgeId, i);
        const guint visited = reach.order->len;
        reach_node(&reach, function->graph->edges[id].to, function->graph->edges[id].from, id);
        reach_on(&reach, visited, open, closed);
    }
    g_autofree bool *needed = g_new0(bool, function->graph->node_count);
    for (guint i = reach.order->len; i--;) {
        const NodeId node = g_array_index(reach.order, NodeId, i);
        const Step *step = &function->steps[node];
        needed[node] |= step_is_code(step->kind) && !scope_excludes(scope, step->at, EXCLUDED_LINES);
        if (needed[node] && reach.parent[node] != NO_NODE)
            needed[reach.parent[node]] = true;
        if (needed[node] && reach.way_in[node] != NO_EDGE)
            open[reach.way_in[node]] = true;
    }
}

/* A decision that has lost all its outcomes keeps its last, by which a loop ends. */
static void open_ways_out(const Graph *graph, bool *open)
{
    for (NodeId node = 0; node < graph->node_count; node++) {
        bool has_way = !graph_out_degree(graph, node);
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            has_way |= open[edge];
        if (!has_way)
            open[graph->first_edge[node + 1] - 1] = true;
    }
}

static bool *unwaived_edges(const Function *function, const EdgeCounts *edge_counts, const Scope *scope)
{
    const Graph *graph = function->graph;
    bool *open = g_new0(bool, graph->edge_count);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        open[edge] = !may_waive(function, edge_counts, scope, edge);
    open_ways_to_code(function, scope, open);
    open_ways_out(graph, open);

    g_auto(Reach) reach = reach_from_roots(function, scope);
    g_autoptr(GArray) closed = g_array_new(false, false, sizeof(EdgeId));
    reach_on(&reach, 0, open, closed);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        open[edge] &= reach.reached[graph->edges[edge].from];
    return open;
}

/* Flags, along unwaived edges, all that comes after a flagged node, or all that comes before one. */
static bool *spread(const Demand *demand, bool forwards)
{
    const Graph *graph = demand->function->graph;
    bool *flags = g_memdup2(demand->changed, graph->node_count * sizeof(bool));
    for (NodeId i = 0; i < graph->node_count; i++) {
        const NodeId node = forwards ? i : graph->node_count - 1 - i;

        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            const NodeId to = graph->edges[edge].to;
            flags[forwards ? to : node] |= demand->unwaived[edge] && flags[forwards ? node : to];
        }
    }
    return flags;
}

static void narrow_to_changes(Demand *demand, const Scope *scope)
{
    const Function *function = demand->function;
    const Graph *graph = function->graph;
    demand->changed = g_new0(bool, graph->node_count);
    for (NodeId node = 0; node < graph->node_count; node++)
        demand->changed[node] =
            step_is_code(function->steps[node].kind) && scope_has(scope, function->steps[node].at, EXCLUDED_LINES);
    g_autofree bool *after = spread(demand, true), *before = spread(demand, false);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        demand->edges[edge] &= after[graph->edges[edge].from] || before[graph->edges[edge].to];
}

Demand demand_of(const Function *function, const EdgeCounts *edge_counts, const Scope *scope)
{
    Demand demand = {function, unwaived_edges(function, edge_counts, scope), NULL, NULL};
    demand.edges = g_memdup2(demand.unwaived, function->graph->edge_count * sizeof(bool));
    if (scope_has_diff(scope))
        narrow_to_changes(&demand, scope);
    return demand;
}

void demand_clear(Demand *demand)
{
    g_free(demand->unwaived);
    g_free(demand->edges);
    g_free(demand->changed);
}

void demand_count(const Demand *demand, mpz_t count)
{
    const Graph *graph = demand->function->graph;
    function_count_paths(demand->function, demand->unwaived, count);
    if (!demand->changed)
        return;
    g_autofree bool *unchanged = g_new0(bool, graph->edge_count);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        unchanged[edge] = demand->unwaived[edge] && !demand->changed[graph->edges[edge].from];
    mpz_t avoiding;
    mpz_init(avoiding);
    function_count_paths(demand->function, unchanged, avoiding);
    mpz_sub(count, count, avoiding);
    mpz_clear(avoiding);
}

bool demand_allows(const Demand *demand, const Path *path)
{
    for (guint i = 0; i < path->edges->len; i++)
        if (!demand->edges[g_array_index(path->edges, EdgeId, i)])
            return false;
    return path->site == NO_NODE;
}

bool demand_has(const Demand *demand, const Path *path)
{
    bool passes_change = !demand->changed;
    for (guint i = 0; i < path->edges->len && !passes_change; i++)
        passes_change = demand->changed[path->function->graph->edges[g_array_index(path->edges, EdgeId, i)].from];
    return passes_change && demand_allows(demand, path);
}
