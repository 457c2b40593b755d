#include "solve/worth.h"

/* Returns whether the path has a vector that the set lacked. */
static bool find_vectors(GHashTable *vectors, const Path *path, bool adds)
{
    const Function *function = path->function;
    bool has_new = false;
    size_t hash = 0;
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        const Step *step = &function->steps[function->graph->edges[edge].from];
        const Operand *operand = step_has_decision(step->kind) ? &function->decisions[step->decision].operand : NULL;
        if (!operand || !operand->expression)
            continue;
        hash = hash * UINT64_C(0x9e3779b97f4a7c15) + edge + 1;
        if (operand->next[function_outcome(function, edge)] >= FIRST_OPERAND)
            continue;
        has_new |= adds ? g_hash_table_add(vectors, GSIZE_TO_POINTER(hash))
                        : !g_hash_table_contains(vectors, GSIZE_TO_POINTER(hash));
        hash = 0;
    }
    return has_new;
}

void tested_add(Tested *tested, const Path *path)
{
    for (guint i = 0; i < path->edges->len; i++)
        tested->edges[g_array_index(path->edges, EdgeId, i)] = true;
    find_vectors(tested->vectors, path, true);
}

Tested tested_by(const Function *function, const GArray *ran)
{
    Tested tested = {g_new0(bool, function->graph->edge_count), g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < ran->len; i++)
        tested_add(&tested, &g_array_index(ran, CountedPath, i).path);
    return tested;
}

Worth worth_of(const Tested *tested, const Path *path)
{
    for (guint i = 0; i < path->edges->len; i++)
        if (!tested->edges[g_array_index(path->edges, EdgeId, i)])
            return WORTH_BRANCH;
    return find_vectors(tested->vectors, path, false) ? WORTH_MCDC_VECTOR : WORTH_PATH;
}
