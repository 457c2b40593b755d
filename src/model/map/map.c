#include "model/map/map.h"

#include <xxhash.h>

static void free_edges(Function *function)
{
    graph_free(function->graph);
    g_free(function->costs);
    g_free(function->first_access);
    g_free(function->accesses);
}

void function_free(Function *function)
{
    if (!function)
        return;
    for (uint32_t i = 0; i < function->decision_count; i++)
        g_free(function->decisions[i].outcomes);
    g_free(function->decisions);
    g_free(function->variables);
    g_free(function->constraints);
    g_free(function->effects);
    g_free(function->steps);
    scheme_clear(&function->scheme);
    numbering_free(function->numbering);
    free_edges(function);
    g_free(function);
}

EdgeList edge_list_new(void)
{
    const EdgeList list = {g_array_new(false, false, sizeof(Edge)), g_array_new(false, false, sizeof(uint32_t)),
                           g_array_new(false, true, sizeof(uint32_t)),
                           g_array_sized_new(false, false, sizeof(Access), 1)};
    g_array_set_size(list.first_access, 1);
    return list;
}

void edge_list_add(EdgeList *list, Edge edge, uint32_t cost)
{
    g_array_append_val(list->edges, edge);
    g_array_append_val(list->costs, cost);
    g_array_append_val(list->first_access, list->accesses->len);
}

void function_take_edges(Function *function, uint32_t node_count, EdgeList *list)
{
    free_edges(function);
    function->graph = graph_new(node_count, (const Edge *)list->edges->data, list->edges->len);
    function->costs = (uint32_t *)g_array_free(list->costs, false);
    function->first_access = (uint32_t *)g_array_free(list->first_access, false);
    function->accesses = (Access *)g_array_free(list->accesses, false);
    g_array_unref(list->edges);
}

uint64_t function_key(const Function *function)
{
    return XXH3_64bits_withSeed(function->at.file, strlen(function->at.file), function->fingerprint);
}

uint64_t callee_id(const char *symbol)
{
    return source_hash(symbol, strlen(symbol));
}

uint64_t source_hash(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

Unit *unit_new(void)
{
    Unit *unit = g_new0(Unit, 1);
    unit->files = g_array_new(false, false, sizeof(SourceFile));
    unit->aliases = g_array_new(false, false, sizeof(FileAlias));
    unit->exclusions = g_array_new(false, false, sizeof(Exclusion));
    unit->functions = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    unit->fusions = g_array_new(false, false, sizeof(Fusion));
    return unit;
}

void unit_free(Unit *unit)
{
    g_array_unref(unit->files);
    g_array_unref(unit->aliases);
    g_array_unref(unit->exclusions);
    g_ptr_array_unref(unit->functions);
    g_array_unref(unit->fusions);
    g_clear_pointer(&unit->trace, trace_plan_free);
    g_clear_pointer(&unit->sites, g_array_unref);
    g_bytes_unref(unit->encoded);
    g_free(unit);
}

Mode unit_mode(const Unit *unit)
{
    return unit->functions->len ? ((const Function *)unit->functions->pdata[0])->scheme.mode : MODE_PATHS;
}

GArray *function_arcs(const Function *function)
{
    const Graph *graph = function->graph;
    const NodeId outside = graph->node_count;
    GArray *arcs = g_array_append_vals(g_array_new(false, false, sizeof(Edge)), graph->edges, graph->edge_count);
    for (NodeId node = 0; node < graph->node_count; node++) {
        const Step *step = &function->steps[node];
        if (step_is_end(step->kind))
            g_array_append_vals(arcs, &(Edge){node, step->kind == STEP_LOOP_END ? step->next : outside}, 1);
        else if (step_is_start(step->kind) && step->kind != STEP_LOOP_START)
            g_array_append_vals(arcs, &(Edge){outside, node}, 1);
    }
    for (guint i = 0; i < function->scheme.fake_edges->len; i++)
        g_array_append_vals(arcs, &(Edge){g_array_index(function->scheme.fake_edges, NodeId, i), outside}, 1);
    return arcs;
}

bool function_has_cuts(const Function *function)
{
    for (NodeId node = 0; node < function->graph->node_count; node++)
        if (function->steps[node].kind == STEP_CUT_END)
            return true;
    return false;
}

uint32_t function_outcome(const Function *function, EdgeId edge)
{
    const NodeId node = function->graph->edges[edge].from;
    const Step *step = &function->steps[node];
    return step->kind == STEP_IMPLIED ? step->outcome : edge - function->graph->first_edge[node];
}

int function_compare(const Function *left, const Function *right)
{
    int order = strcmp(left->at.file, right->at.file);
    order = order ? order : COMPARE(left->at.line, right->at.line);
    order = order ? order : strcmp(left->name, right->name);
    return order ? order : COMPARE(left->key, right->key);
}

guint function_hash_name(const void *function)
{
    return g_direct_hash(((const Function *)function)->symbol) ^ g_direct_hash(((const Function *)function)->at.file);
}

gboolean functions_share_name(const void *left, const void *right)
{
    const Function *first = left, *second = right;
    return first->symbol == second->symbol && first->at.file == second->at.file;
}

guint position_hash(const void *position)
{
    const Position *at = position;
    return g_direct_hash(at->file) ^ at->line * 257 ^ at->column;
}

gboolean positions_are_equal(const void *left, const void *right)
{
    const Position *first = left, *second = right;
    return is_same_line(*first, *second) && first->column == second->column;
}

guint function_hash_definition(const void *function)
{
    return position_hash(&((const Function *)function)->at) ^ ((const Function *)function)->expansion;
}

gboolean functions_share_definition(const void *left, const void *right)
{
    const Function *first = left, *second = right;
    return positions_are_equal(&first->at, &second->at) && first->expansion == second->expansion;
}
