#include "solve/searcher.h"

#include <time.h>

static double seconds_used(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* A few paths are all tried in each stage, since the earlier stages are the likelier to settle them. */
void stage_begin(Searcher *searcher, double share)
{
    enum { FEW_PATHS = 32 };
    const double now = seconds_used(), left = searcher->limits->function_ms / 1000.0 - now;
    searcher->stage_end = now + left * (searcher->questions->len <= FEW_PATHS ? 1 : share);
}

bool stage_is_over(const Searcher *searcher)
{
    return seconds_used() > searcher->stage_end;
}

Z3_solver solver_new(const Searcher *searcher, const Machine *machine)
{
    Z3_solver solver = !machine->needs_theories ? Z3_mk_solver_for_logic(z3, Z3_mk_string_symbol(z3, "QF_FD"))
                                                : Z3_mk_simple_solver(z3);
    Z3_solver_inc_ref(z3, solver);
    Z3_params settings = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, settings);
    Z3_params_set_uint(z3, settings, Z3_mk_string_symbol(z3, "timeout"), searcher->limits->query_ms);
    Z3_params_set_bool(z3, settings, Z3_mk_string_symbol(z3, "ctrl_c"), false);

    Z3_solver_set_params(z3, solver, settings);
    Z3_solver_assert(z3, solver, machine->facts);
    return solver;
}

Term flag_for(Z3_solver solver, Term condition)
{
    Term flag = fresh_flag();
    Z3_solver_assert(z3, solver, Z3_mk_implies(z3, flag, condition));
    return flag;
}

Z3_lbool solver_check(Z3_solver solver, const GPtrArray *assumptions)
{
    return Z3_solver_check_assumptions(z3, solver, assumptions->len, (const Term *)assumptions->pdata);
}

Z3_model model_of(Z3_solver solver)
{
    Z3_model model = Z3_solver_get_model(z3, solver);
    Z3_model_inc_ref(z3, model);
    return model;
}

void tell_solver_result(Searcher *searcher, PathQuery *question, SolverResult *solved)
{
    solved->path = question->path.number;
    question->verdict = solved->verdict;
    question->has_test = *solved->test;
    if (question->has_test)
        tested_add(&searcher->tested, &question->path);
    searcher->has_found_one |= solved->verdict == VERDICT_FEASIBLE;
    searcher->sink(solved, searcher->context);
}

Machine *machine_for(const Searcher *searcher, bool proves, Bounds bounds)
{
    bounds.turns = MIN(bounds.turns, searcher->limits->turns);
    bounds.instructions += searcher->shape->instruction_count;
    bounds.input_functions = searcher->limits->input_functions;
    return machine_new(searcher->task->code, flow_call, proves, bounds);
}

bool is_in_core(Z3_solver solver, Term flag)
{
    Z3_ast_vector core = Z3_solver_get_unsat_core(z3, solver);
    Z3_ast_vector_inc_ref(z3, core);
    bool found = false;
    for (unsigned i = 0; i < Z3_ast_vector_size(z3, core); i++)
        found |= Z3_ast_vector_get(z3, core, i) == flag;
    Z3_ast_vector_dec_ref(z3, core);
    return found;
}

GPtrArray *keeping_to(const Unrolled *unrolled, const Path *path)
{
    const Graph *graph = path->function->graph;
    const GArray *sources = path->function->numbering->sources;
    GPtrArray *assumptions = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++)
        if (g_array_index(sources, NodeId, i) != path->first)
            g_ptr_array_add(assumptions, unrolled->avoided[graph->first_edge[g_array_index(sources, NodeId, i)]]);
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId taken = g_array_index(path->edges, EdgeId, i);
        for (EdgeId edge = graph->first_edge[graph->edges[taken].from];
             edge < graph->first_edge[graph->edges[taken].from + 1]; edge++)
            if (edge != taken)
                g_ptr_array_add(assumptions, unrolled->avoided[edge]);
    }
    return assumptions;
}
