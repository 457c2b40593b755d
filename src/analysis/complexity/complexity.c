#include "analysis/complexity/complexity.h"

#include "analysis/feasibility/feasibility.h"

static uint64_t mccabe_number(const Function *function)
{
    uint64_t number = 1;
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        const StepKind kind = function->steps[node].kind;
        number += kind == STEP_DECISION ? graph_out_degree(function->graph, node) - 1 : kind == STEP_CATCH;
    }
    return number;
}

static int most_paths_first(const void *left, const void *right)
{
    const Complexity *first = left, *second = right;
    const int order = mpz_cmp(second->paths, first->paths);
    return order ? order : COMPARE(second->mccabe, first->mccabe);
}

static void complexity_clear(void *complexity)
{
    mpz_clear(((Complexity *)complexity)->paths);
}

GArray *complexities_of(const GPtrArray *functions)
{
    GArray *all = g_array_sized_new(false, false, sizeof(Complexity), functions->len);
    g_array_set_clear_func(all, complexity_clear);
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = ((const FunctionProfile *)functions->pdata[i])->function;
        Complexity complexity = {.function = function, .mccabe = mccabe_number(function)};
        g_auto(Feasibility) feasibility = feasibility_of(functions->pdata[i]);
        complexity.impossible = feasibility.counts[VERDICT_INFEASIBLE];
        mpz_init(complexity.paths);
        function_potential_paths(function, complexity.paths);
        g_array_append_val(all, complexity);
    }
    g_array_sort(all, most_paths_first);
    return all;
}
