#include "llvm/optimize/routes.h"

#include "graph/unfolding.h"

typedef struct {
    Body *body;
    const SourceGraph *source;
    NodeId *places;    /* By step: its block. */
    GPtrArray *walks;  /* By the source's edge, once it is needed: the blocks that it enters. */
    NodeId *came_from; /* By block, during a search; otherwise NO_NODE. */
} Router;

static void find_places(const Router *router)
{
    const Function *function = router->source->function;
    for (NodeId step = 0; step < function->graph->node_count; step++) {
        const Vertex *vertex = router->source->vertices[step];
        if (vertex->step.kind == STEP_LOOP_END)
            router->places[step] = router->places[function->steps[step].next] =
                body_node(router->body, vertex->last_edge.to);
        else if (vertex->step.kind == STEP_DEAD_END)
            router->places[step] = body_node(router->body, vertex->last_edge.from);
        else if (vertex->anchor)
            router->places[step] = body_node_of(router->body, vertex->anchor);
    }
}

static void note_branches(const Router *router)
{
    const Function *function = router->source->function;
    for (EdgeId edge = 0; edge < function->graph->edge_count; edge++) {
        const NodeId from = function->graph->edges[edge].from;
        const Step *step = &function->steps[from];
        if ((!step_has_decision(step->kind) && step->kind != STEP_HIDDEN) || router->places[from] == NO_NODE)
            continue;
        *body_origin(router->body, router->places[from]) =
            (BlockOrigin){true, step->kind == STEP_HIDDEN ? NULL : &function->decisions[step->decision]};
    }
}

/* Between two steps lie only the compiler's own branches, and which way those went is not known. */
static void walk_to(const Router *router, GArray *walk, NodeId goal)
{
    const Graph *graph = router->body->graph;
    const NodeId start = g_array_index(walk, NodeId, walk->len - 1);
    if (start == goal || start == NO_NODE || goal == NO_NODE)
        return;
    g_autoptr(GArray) queue = g_array_append_vals(g_array_new(false, false, sizeof(NodeId)), &start, 1);
    router->came_from[start] = start;
    for (guint i = 0; i < queue->len && router->came_from[goal] == NO_NODE; i++) {
        const NodeId node = g_array_index(queue, NodeId, i);
        const EdgeId end = i && body_origin(router->body, node)->is_counted ? 0 : graph->first_edge[node + 1];
        for (EdgeId edge = graph->first_edge[node]; edge < end; edge++) {
            if (router->came_from[graph->edges[edge].to] != NO_NODE)
                continue;
            router->came_from[graph->edges[edge].to] = node;
            g_array_append_val(queue, graph->edges[edge].to);
        }
    }
    const guint length = walk->len;
    for (NodeId node = goal; node != start && node != NO_NODE; node = router->came_from[node])
        g_array_insert_val(walk, length, node);
    for (guint i = 0; i < queue->len; i++)
        router->came_from[g_array_index(queue, NodeId, i)] = NO_NODE;
}

static void walk_over(const Router *router, GArray *walk, BlockEdge edge)
{
    const NodeId to = body_node(router->body, edge.to);
    if (to == NO_NODE)
        return;
    walk_to(router, walk, body_node(router->body, edge.from));
    g_array_append_val(walk, to);
}

/* It starts with the block of the edge's first step. */
static const GArray *walk_of(const Router *router, EdgeId id)
{
    if (router->walks->pdata[id])
        return router->walks->pdata[id];
    const Graph *graph = router->source->function->graph;
    const Edge edge = graph->edges[id];
    const Vertex *from = router->source->vertices[edge.from], *to = router->source->vertices[edge.to];
    const BlockEdge taken = g_array_index(from->links, Link, id - graph->first_edge[edge.from]).edge;
    GArray *walk = g_array_append_vals(g_array_new(false, false, sizeof(NodeId)), &router->places[edge.from], 1);
    walk_over(router, walk, taken);
    if (to->step.kind != STEP_LOOP_END)
        walk_to(router, walk, router->places[edge.to]);
    else if (!block_edge_equal(&taken, &to->last_edge))
        walk_over(router, walk, to->last_edge);
    return router->walks->pdata[id] = walk;
}

static void add_route(const Router *router, GArray *routes, NodeId first, const EdgeId *edges, guint length,
                      uint64_t count)
{
    if (!count || router->places[first] == NO_NODE)
        return;
    const StepKind kind = router->source->function->steps[first].kind;
    GArray *nodes = routes_add(routes, (double)count, kind == STEP_ENTRY || kind == STEP_CATCH)->nodes;
    g_array_append_val(nodes, router->places[first]);
    for (guint i = 0; i < length; i++) {
        const GArray *walk = walk_of(router, edges[i]);
        g_array_append_vals(nodes, &g_array_index(walk, NodeId, 1), walk->len - 1);
    }
}

static void walk_free(void *walk)
{
    if (walk)
        g_array_unref(walk);
}

void body_take_profile(Body *body, const SourceGraph *source, const FunctionProfile *profiled)
{
    const Graph *graph = source->function->graph;
    g_autofree NodeId *places = g_new0(NodeId, graph->node_count), *came_from = g_new(NodeId, body->graph->node_count);
    g_autoptr(GPtrArray) walks = g_ptr_array_new_with_free_func(walk_free);
    g_ptr_array_set_size(walks, (gint)graph->edge_count);
    memset(came_from, 0xff, body->graph->node_count * sizeof *came_from);
    const Router router = {body, source, places, walks, came_from};
    find_places(&router);
    note_branches(&router);

    g_autoptr(GArray) routes = routes_new();
    for (guint i = 0; i < profiled->paths->len; i++) {
        const CountedPath *one = &g_array_index(profiled->paths, CountedPath, i);
        add_route(&router, routes, one->path.first, (const EdgeId *)one->path.edges->data, one->path.edges->len,
                  one->count);
    }
    for (EdgeId edge = 0; profiled->edge_counts && edge < graph->edge_count; edge++)
        add_route(&router, routes, graph->edges[edge].from, &edge, 1, profiled->edge_counts[edge]);
    body_refresh(body, routes, body->blocks);
}
