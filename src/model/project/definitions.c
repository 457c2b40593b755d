#include "model/project/definitions.h"

static const Function *function_at(const GPtrArray *functions, guint index)
{
    return ((const FunctionProfile *)functions->pdata[index])->function;
}

static bool comes_before(Position left, Position right)
{
    return left.line == right.line ? left.column < right.column : left.line < right.line;
}

/*
 * Variants may have one body under heads that an #ifdef chooses between. Null in a macro, where bodies share places. A
 * constructor runs its members' initialisers first, but those stand outside it.
 */
static const Position *start_of_body(const Function *function)
{
    const Position *first = NULL;
    for (NodeId node = 1; !function->expansion && !function->is_implicit && node < function->graph->node_count;
         node++) {
        const Position *at = &function->steps[node].at;
        if (function->steps[node].kind == STEP_STATEMENT && at->file == function->at.file &&
            at->line <= function->end_line && comes_before(function->at, *at) && (!first || comes_before(*at, *first)))
            first = at;
    }
    return first;
}

static guint find_root(guint *parents, guint index)
{
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

/* Unites the function with the first one that had this key. The earliest of a set is its root. */
static void unite_by(GHashTable *seen, const void *key, guint *parents, guint index)
{
    void *other = NULL;
    if (!g_hash_table_lookup_extended(seen, key, NULL, &other)) {
        g_hash_table_insert(seen, (void *)key, GUINT_TO_POINTER(index));
        return;
    }
    const guint first = find_root(parents, GPOINTER_TO_UINT(other)), second = find_root(parents, index);
    parents[MAX(first, second)] = MIN(first, second);
}

GPtrArray *definitions_of(const GPtrArray *functions)
{
    g_autoptr(GHashTable) places = g_hash_table_new(function_hash_definition, functions_share_definition),
                          names = g_hash_table_new(function_hash_name, functions_share_name),
                          bodies = g_hash_table_new(position_hash, positions_are_equal);
    g_autofree guint *parents = g_new(guint, functions->len), *numbers = g_new(guint, functions->len);
    GPtrArray *definitions = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = function_at(functions, i);
        parents[i] = i;
        unite_by(names, function, parents, i);
        /* Machine code has no columns, and may have no lines. */
        if (function_mode(function)->origin == MAPPED_FROM_BINARY)
            continue;
        unite_by(places, function, parents, i);
        const Position *body = start_of_body(function);
        if (body)
            unite_by(bodies, body, parents, i);
    }
    for (guint i = 0; i < functions->len; i++) {
        const guint root = find_root(parents, i);
        if (root == i) {
            numbers[i] = definitions->len;
            g_ptr_array_add(definitions, g_ptr_array_sized_new(1));
        }
        g_ptr_array_add(definitions->pdata[numbers[root]], functions->pdata[i]);
    }
    return definitions;
}

static bool are_alike(const Function *left, NodeId first, const Function *right, NodeId second)
{
    return left->steps[first].kind == right->steps[second].kind &&
           graph_out_degree(left->graph, first) == graph_out_degree(right->graph, second) &&
           (!first || step_is_end(left->steps[first].kind) ||
            positions_are_equal(&left->steps[first].at, &right->steps[second].at));
}

static NodeId pass_straight_on(const Graph *graph, NodeId node, GArray *edges)
{
    for (; graph_out_degree(graph, node) == 1; node = graph->edges[graph->first_edge[node]].to)
        g_array_append_val(edges, graph->first_edge[node]);
    return node;
}

/* Finds the path of `function` that starts, decides and ends as another function's does. */
static bool find_like_path(const Function *function, const Path *path, PathId *id)
{
    const GArray *sources = function->numbering->sources;
    const Graph *theirs = path->function->graph, *graph = function->graph;
    guint source = 0;
    while (source < sources->len &&
           !are_alike(function, g_array_index(sources, NodeId, source), path->function, path->first))
        source++;
    if (source == sources->len || path->site != NO_NODE)
        return false;
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
    NodeId node = pass_straight_on(graph, g_array_index(sources, NodeId, source), edges);
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        const NodeId from = theirs->edges[edge].from;
        if (graph_out_degree(theirs, from) == 1)
            continue;
        if (!are_alike(function, node, path->function, from))
            return false;
        const EdgeId own = graph->first_edge[node] + edge - theirs->first_edge[from];
        node = pass_straight_on(graph, graph->edges[own].to, g_array_append_val(edges, own));
    }
    *id = edges->len ? numbering_encode(function->numbering, edges) : 0;
    return are_alike(function, node, path->function, path->last);
}

static void add_paths(FunctionProfile *sum, const FunctionProfile *member)
{
    for (guint i = 0; i < member->paths->len; i++) {
        CountedPath counted = g_array_index(member->paths, CountedPath, i);
        PathId id = counted.path.number;
        if (member->function != sum->function && !find_like_path(sum->function, &counted.path, &id))
            continue;
        path_init(&counted.path, sum->function, id, counted.path.site);
        g_array_append_val(sum->paths, counted);
    }
}

/* Calls differ between instantiations, and are left out. */
static uint64_t shape_of(const Function *function)
{
    uint64_t shape = 0;
    for (NodeId node = 1; node < function->graph->node_count; node++) {
        const Step *step = &function->steps[node];
        const uint32_t parts[] = {step->kind, step->at.line, step->at.column, graph_out_degree(function->graph, node)};
        if (step->kind != STEP_CALL && !step_is_end(step->kind))
            shape += source_hash(parts, sizeof parts);
    }
    return shape;
}

static void add_member(FunctionProfile *sum, const FunctionProfile *member)
{
    /* What is impossible in one instantiation may not be in another. */
    sum->verdicts = member->function == sum->function ? member->verdicts : NULL;
    sum->copies_differ |= member->copies_differ;
    sum->is_variant |= member->is_variant;
    sum->cold += member->cold;
    sum->counts_paths |= member->counts_paths;
    sum->lacks_counts |= member->lacks_counts;
    sum->lacks_records |= member->lacks_records;
    if (member->function == sum->function)
        sum->edge_counts = g_memdup2(member->edge_counts, sum->function->graph->edge_count * sizeof(uint64_t));
    add_paths(sum, member);
}

GPtrArray *definition_sums(const GPtrArray *members)
{
    GPtrArray *sums = g_ptr_array_new();
    g_autoptr(GHashTable) by_shape = g_hash_table_new(NULL, NULL);
    uint64_t calls = 0;
    for (guint i = 0; i < members->len; i++) {
        const FunctionProfile *member = members->pdata[i];
        void *shape = GSIZE_TO_POINTER(shape_of(member->function));
        if (!g_hash_table_contains(by_shape, shape)) {
            g_ptr_array_add(sums, function_profile_new(member->function, member->unit));
            g_hash_table_insert(by_shape, shape, sums->pdata[sums->len - 1]);
        }
        add_member(g_hash_table_lookup(by_shape, shape), member);
        calls += member->calls;
    }
    for (guint i = 0; i < sums->len; i++) {
        FunctionProfile *sum = sums->pdata[i];
        sum->calls = calls;
        counted_paths_gather(sum->paths);
    }
    return sums;
}
