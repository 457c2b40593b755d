#include "model/map.h"

#include <xxhash.h>

void function_free(Function *function)
{
    for (uint32_t i = 0; i < function->decision_count; i++)
        g_free(function->decisions[i].outcomes);
    g_free(function->decisions);
    g_free(function->costs);
    g_free(function->steps);
    numbering_free(function->numbering);
    graph_free(function->graph);
    g_free(function);
}

uint64_t source_hash(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

Unit *unit_new(void)
{
    Unit *unit = g_new0(Unit, 1);
    unit->files = g_array_new(false, false, sizeof(SourceFile));
    unit->functions = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    return unit;
}

void unit_free(Unit *unit)
{
    g_array_unref(unit->files);
    g_ptr_array_unref(unit->functions);
    g_bytes_unref(unit->encoded);
    g_free(unit);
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
