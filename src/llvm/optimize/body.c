#include "llvm/optimize/body.h"

#include "base/intern.h"
#include "graph/unfolding.h"
#include "llvm/optimize/prices.h"

enum { MOST_VISITS = 256, MOST_ROUTES = 512 };

/* Of the program's work, for each unit of a block's price. No transform could save much in a colder one. */
#define LEAST_HEAT 0.00005

NodeId body_node(const Body *body, LLVMBasicBlockRef block)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(body->nodes, block)) - 1;
}

NodeId body_node_of(const Body *body, LLVMValueRef instruction)
{
    return LLVMIsAInstruction(instruction) ? body_node(body, LLVMGetInstructionParent(instruction)) : NO_NODE;
}

BlockOrigin *body_origin(const Body *body, NodeId node)
{
    return g_hash_table_lookup(body->origins, body->blocks[node]);
}

LLVMValueRef body_terminator(const Body *body, NodeId node)
{
    return LLVMGetBasicBlockTerminator(body->blocks[node]);
}

EdgeId body_edge(const Body *body, NodeId from, NodeId to)
{
    const uint64_t *edge = pair_table_find(&body->edges, from + 1, to);
    return edge ? (EdgeId)*edge : NO_EDGE;
}

static void number_blocks(Body *body, const GPtrArray *blocks)
{
    g_hash_table_remove_all(body->nodes);
    for (guint i = 0; i < blocks->len; i++)
        g_hash_table_insert(body->nodes, blocks->pdata[i], GUINT_TO_POINTER(i + 1));
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    g_autofree NodeId *last_from = g_new0(NodeId, blocks->len);
    for (NodeId node = 0; node < blocks->len; node++) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(blocks->pdata[node]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            const Edge edge = {node, body_node(body, LLVMGetSuccessor(terminator, i))};
            if (last_from[edge.to] != node + 1)
                g_array_append_val(edges, edge);
            last_from[edge.to] = node + 1;
        }
    }
    body->graph = graph_new(blocks->len, (const Edge *)edges->data, edges->len);
}

static void read_blocks(Body *body)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new(), ordered = g_ptr_array_new();
    for (EACH_BLOCK(block, body->function))
        g_ptr_array_add(all, block);
    number_blocks(body, all);
    g_autoptr(Graph) unordered = body->graph;
    g_autoptr(Search) search = search_new(unordered, &(NodeId){0}, 1);
    for (guint i = search->postorder->len; i--;)
        g_ptr_array_add(ordered, all->pdata[g_array_index(search->postorder, NodeId, i)]);
    number_blocks(body, ordered);
    body->blocks = (LLVMBasicBlockRef *)g_ptr_array_steal(ordered, NULL);
    body->edges = (PairTable){0};
    for (EdgeId edge = 0; edge < body->graph->edge_count; edge++)
        *pair_table_at(&body->edges, body->graph->edges[edge].from + 1, body->graph->edges[edge].to) = edge;
    body->reversed = graph_reversed(body->graph);
    body->dominators = dominators_new(body->graph, 0);
    body->routes = routes_new();
    body->runs = g_new0(double, body->graph->node_count);
    body->flows = g_new0(double, body->graph->edge_count);
}

static void forget_blocks(Body *body)
{
    pair_table_clear(&body->edges);
    graph_free(body->graph);
    graph_free(body->reversed);
    dominators_free(body->dominators);
    g_free(body->blocks);
    g_array_unref(body->routes);
    g_free(body->runs);
    g_free(body->flows);
}

void body_set_origin(Body *body, LLVMBasicBlockRef block, BlockOrigin origin)
{
    BlockOrigin *own = g_memdup2(&origin, sizeof origin);
    g_ptr_array_add(body->all_origins, own);
    g_hash_table_insert(body->origins, block, own);
}

unsigned body_size(const Body *body)
{
    unsigned size = 0;
    for (NodeId node = 0; node < body->graph->node_count; node++)
        size += size_of_block(body->blocks[node]);
    return size;
}

Body *body_new(const Ir *ir, LLVMValueRef function)
{
    Body *body = g_new(Body, 1);
    *body = (Body){ir, function, g_ptr_array_new_with_free_func(g_free), g_hash_table_new(NULL, NULL),
                   .nodes = g_hash_table_new(NULL, NULL)};
    for (EACH_BLOCK(block, function))
        body_set_origin(body, block, (BlockOrigin){0});
    read_blocks(body);
    return body;
}

void body_free(Body *body)
{
    forget_blocks(body);
    g_ptr_array_unref(body->all_origins);
    g_hash_table_unref(body->origins);
    g_hash_table_unref(body->nodes);
    g_free(body);
}

/* Blocks that have become one are passed once, unless the route goes back among them. A route stops at an edge that is
 * gone. */
static void add_route(const Body *body, const ProfileRoute *old, const LLVMBasicBlockRef *blocks)
{
    NodeId at = body_node(body, blocks[g_array_index(old->nodes, NodeId, 0)]);
    if (at == NO_NODE)
        return;
    ProfileRoute *route = routes_add(body->routes, old->count, old->is_first);
    g_array_append_val(route->nodes, at);
    body->runs[at] += old->is_first ? old->count : 0;
    for (guint i = 1; i < old->nodes->len; i++) {
        const NodeId to = body_node(body, blocks[g_array_index(old->nodes, NodeId, i)]);
        const EdgeId edge = body_edge(body, at, to);
        if (edge == NO_EDGE && to != at)
            break;
        if (edge == NO_EDGE ||
            (to == at && g_array_index(old->nodes, NodeId, i) > g_array_index(old->nodes, NodeId, i - 1)))
            continue;
        g_array_append_val(route->nodes, to);
        g_array_append_val(route->edges, edge);
        body->runs[at = to] += old->count;
        body->flows[edge] += old->count;
    }
}

void body_refresh(Body *body, const GArray *routes, const LLVMBasicBlockRef *blocks)
{
    Body old = *body;
    read_blocks(body);
    for (guint i = 0; i < routes->len; i++)
        add_route(body, &g_array_index(routes, ProfileRoute, i), blocks);
    routes_thin(body->routes, body->graph, MOST_ROUTES);
    forget_blocks(&old);
}

void body_scale(Body *body, double part)
{
    body->share *= part;
    body->inlined_calls += (1 - part) * body->runs[0];
    for (guint i = 0; i < body->routes->len; i++)
        g_array_index(body->routes, ProfileRoute, i).count *= part;
    body_refresh(body, body->routes, body->blocks);
}

/* Flags all that leads to `last` without passing `limit`. */
static void flag_backwards(const Body *body, NodeId last, NodeId limit, bool *flags)
{
    g_autoptr(GArray) waiting = g_array_append_vals(g_array_new(false, false, sizeof(NodeId)), &last, 1);
    for (guint i = 0; i < waiting->len; i++) {
        const NodeId node = g_array_index(waiting, NodeId, i);
        if (node == NO_NODE || node == limit || flags[node])
            continue;
        flags[node] = true;
        for (EdgeId edge = body->reversed->first_edge[node]; edge < body->reversed->first_edge[node + 1]; edge++)
            g_array_append_val(waiting, body->reversed->edges[edge].to);
    }
}

bool body_is_loop_head(const Body *body, NodeId node)
{
    for (EdgeId edge = body->reversed->first_edge[node]; edge < body->reversed->first_edge[node + 1]; edge++)
        if (body->reversed->edges[edge].to >= node)
            return true;
    return false;
}

bool *body_loop_around(const Body *body, NodeId node)
{
    for (NodeId head = node; head; head = body->dominators->parent[head]) {
        if (!body_is_loop_head(body, head))
            continue;
        g_autofree bool *is_inside = g_new0(bool, body->graph->node_count);
        is_inside[head] = true;
        for (EdgeId edge = body->reversed->first_edge[head]; edge < body->reversed->first_edge[head + 1]; edge++)
            if (dominators_meet(body->dominators, body->reversed->edges[edge].to, head) == head)
                flag_backwards(body, body->reversed->edges[edge].to, head, is_inside);
        if (is_inside[node])
            return g_steal_pointer(&is_inside);
    }
    return NULL;
}

LLVMBasicBlockRef phi_use_source(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    for (unsigned i = 0; LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
        if (LLVMGetOperandUse(user, i) == use)
            return LLVMGetIncomingBlock(user, i);
    return NULL;
}

bool *body_liveness(const Body *body, LLVMValueRef value)
{
    bool *is_live = g_new0(bool, body->graph->node_count);
    const NodeId home = body_node_of(body, value);
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMBasicBlockRef from = phi_use_source(use);
        flag_backwards(body, from ? body_node(body, from) : body_node_of(body, LLVMGetUser(use)), home, is_live);
    }
    return is_live;
}

/* Among the blocks whose origin is not in `visited`; NO_NODE if none is hot. */
static NodeId hottest_block(const Body *body, GHashTable *visited)
{
    NodeId best = NO_NODE;
    for (NodeId node = 0; node < body->graph->node_count; node++)
        if (body->runs[node] * body->worth >= LEAST_HEAT && (best == NO_NODE || body->runs[node] > body->runs[best]) &&
            !g_hash_table_contains(visited, body_origin(body, node)))
            best = node;
    return best;
}

void body_visit_hot(Body *body, HotVisitor *visit)
{
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    for (NodeId node = 0;
         g_hash_table_size(visited) < MOST_VISITS && (node = hottest_block(body, visited)) != NO_NODE;) {
        g_hash_table_add(visited, body_origin(body, node));
        visit(body, node);
    }
}

bool graph_is_irreducible(const Graph *graph)
{
    g_autoptr(Search) search = search_new(graph, &(NodeId){0}, 1);
    g_autoptr(Dominators) dominators = dominators_new(graph, 0);
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        if (search->retreating[id] && dominators_meet(dominators, edge.from, edge.to) != edge.to)
            return true;
    }
    return false;
}

void body_verify(const Body *body, Technique technique)
{
    g_autofree char *advice = g_strdup_printf("footpath has broken %s; build with --footpath-without=%s",
                                              name_of(body->function), technique_names[technique]);
    shim_verify(body->function, advice);
}

void remark(LLVMValueRef instruction, Technique technique, bool was_made, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *pass = g_strconcat("footpath-", technique_names[technique], NULL);
    shim_remark(instruction, intern(pass), was_made, message);
}
