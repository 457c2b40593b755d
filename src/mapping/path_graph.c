#include "mapping/path_graph.h"

#include <stdlib.h>
#include <xxhash.h>

/* Returns the vertices in an order in which all links lead forwards, and so does every cut. The entry is first. */
static GPtrArray *sort_vertices(const StepGraph *draft)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(NodeId));
    for (NodeId id = 0; id < draft->len; id++) {
        const Vertex *vertex = draft->pdata[id], *reverse = draft->pdata[draft->len - 1 - id];
        for (guint i = vertex->links->len; i--;) {
            const Edge edge = {id, g_array_index(vertex->links, Link, i).to->id};
            g_array_append_val(edges, edge);
        }
        if (vertex->step.kind == STEP_CUT_END) {
            const Edge edge = {id, vertex->next->id};
            g_array_append_val(edges, edge);
        }
        if (step_is_start(reverse->step.kind) && reverse->step.kind != STEP_CUT_START)
            g_array_append_val(roots, reverse->id);
    }
    g_autoptr(Graph) graph = graph_new(draft->len, (const Edge *)edges->data, edges->len);
    g_autoptr(Search) search = search_new(graph, (const NodeId *)roots->data, roots->len);
    GPtrArray *sorted = g_ptr_array_sized_new(search->postorder->len);
    for (guint i = search->postorder->len; i--;)
        g_ptr_array_add(sorted, draft->pdata[g_array_index(search->postorder, NodeId, i)]);
    return sorted;
}

static Vertex **set_steps(Function *function, const StepGraph *draft)
{
    g_autoptr(GPtrArray) sorted = sort_vertices(draft);
    g_autofree NodeId *nodes = g_new0(NodeId, draft->len);
    for (NodeId node = 0; node < sorted->len; node++)
        nodes[((const Vertex *)sorted->pdata[node])->id] = node;

    EdgeList list = edge_list_new();
    function->steps = g_new(Step, sorted->len);
    for (NodeId node = 0; node < sorted->len; node++) {
        const Vertex *vertex = sorted->pdata[node];
        function->steps[node] = vertex->step;
        function->steps[node].site = node;
        function->steps[node].next = vertex->next ? nodes[vertex->next->id] : 0;
        for (guint i = 0; i < vertex->links->len; i++) {
            const Link *link = &g_array_index(vertex->links, Link, i);
            if (link->accesses)
                g_array_append_vals(list.accesses, link->accesses->data, link->accesses->len);
            edge_list_add(&list, (Edge){node, nodes[link->to->id]}, link->cost);
        }
    }
    function_take_edges(function, sorted->len, &list);
    function->numbering = numbering_new(function->graph);
    return (Vertex **)g_ptr_array_steal(sorted, NULL);
}

/* By node: whether it comes after one operand of an expression, and not after the last. */
static bool *find_insides_of_expressions(Vertex *const *vertices, uint32_t count)
{
    g_autoptr(GHashTable) last_operands = g_hash_table_new(NULL, NULL);
    for (NodeId node = 0; node < count; node++)
        if (vertices[node]->expression)
            g_hash_table_insert(last_operands, GUINT_TO_POINTER(vertices[node]->expression), GUINT_TO_POINTER(node));
    bool *is_inside = g_new0(bool, count);
    for (NodeId node = 1, last = 0; node < count; node++) {
        is_inside[node] = node <= last;
        last = MAX(last,
                   GPOINTER_TO_UINT(g_hash_table_lookup(last_operands, GUINT_TO_POINTER(vertices[node]->expression))));
    }
    return is_inside;
}

Vertex **function_set_graph(Function *function, StepGraph *draft)
{
    g_autofree Vertex **vertices = set_steps(function, draft);
    if (function->numbering)
        return g_steal_pointer(&vertices);
    /* MC/DC needs to know which of an expression's outcomes went together. */
    g_autofree bool *is_inside = find_insides_of_expressions(vertices, function->graph->node_count);
    g_autoptr(GArray) cuts = numbering_choose_cuts(function->graph, is_inside);
    for (guint i = 0; i < cuts->len; i++)
        step_graph_cut(draft, vertices[g_array_index(cuts, NodeId, i)]);
    g_free(function->steps);
    return set_steps(function, draft);
}

/* Lines are left out, so that a function keeps its counts when an edit elsewhere moves it. */
static uint64_t fingerprint_of(const Function *function, const char *body_hash)
{
    g_autofree char *identity = g_strjoin("\n", function->symbol, body_hash, NULL);
    uint64_t key = XXH3_64bits(identity, strlen(identity));
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        const uint32_t shape[] = {function->steps[node].kind, function->steps[node].site};
        key = XXH3_64bits_withSeed(shape, sizeof shape, key);
    }
    return XXH3_64bits_withSeed(function->graph->edges, function->graph->edge_count * sizeof(Edge), key);
}

void function_set_identity(Function *function, const Mark *mark)
{
    char *rest = (char *)mark->second;
    function->at = mark->at;
    function->end_line = mark->at.line;
    function->is_implicit = mark->kind == NOTE_INITIALISERS;
    if (mark_opens_function(mark)) {
        function->end_line = (uint32_t)strtoul(mark->first, &rest, 10);
        function->expansion = (uint32_t)strtoul(rest + 1, &rest, 10);
    }
    for (NodeId node = 0; !mark_opens_function(mark) && node < function->graph->node_count; node++)
        function->end_line = MAX(function->end_line, function->steps[node].at.line);
    /* An outline has no counts to keep, and its symbol may be that of another from the same macro. */
    function->fingerprint =
        fingerprint_of(function, function_mode(function)->origin == MAPPED_FROM_SYNTAX ? mark->first : rest);
    function->key = function_key(function);
}
