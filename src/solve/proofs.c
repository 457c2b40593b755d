/* Proves paths infeasible. */
#include "solve/searcher.h"

static GArray *choices_on(const Path *path)
{
    const Graph *graph = path->function->graph;
    GArray *edges = g_array_new(false, false, sizeof(EdgeId));
    for (guint i = 0; i < path->edges->len; i++)
        if (graph_out_degree(graph, graph->edges[g_array_index(path->edges, EdgeId, i)].from) > 1)
            g_array_append_val(edges, g_array_index(path->edges, EdgeId, i));
    return edges;
}

typedef struct {
    Machine *machine;
    Z3_solver solver;
    Term *taken, *flags;  /* By edge. */
    GPtrArray *conflicts; /* The SolverResults of those so far. */
} Prover;

/* Every flag is made now: adding them between queries makes those many times slower. */
static Prover prover_for(const Searcher *searcher, NodeId start, Bounds bounds)
{
    const Graph *graph = searcher->task->function->graph;
    Machine *machine = machine_for(searcher, true, bounds);
    Term *taken = flow_once(machine, searcher->shape, searcher->task->function, start);
    const Prover prover = {machine, solver_new(searcher, machine), taken, g_new0(Term, graph->edge_count),
                           g_ptr_array_new()};
    for (EdgeId edge = 0; taken && edge < graph->edge_count; edge++)
        if (graph_out_degree(graph, graph->edges[edge].from) > 1)
            prover.flags[edge] = flag_for(prover.solver, taken[edge] ? taken[edge] : no);
    return prover;
}

static Z3_lbool check_edges(const Prover *prover, const GArray *edges, guint left_out)
{
    g_autoptr(GPtrArray) assumptions = g_ptr_array_new();
    for (guint i = 0; i < edges->len; i++)
        if (i != left_out)
            g_ptr_array_add(assumptions, prover->flags[g_array_index(edges, EdgeId, i)]);
    return solver_check(prover->solver, assumptions);
}

/* The smaller a conflict, the more paths it settles. */
static SolverResult *conflict_among(const Prover *prover, GArray *edges)
{
    for (guint i = edges->len; i--;)
        if (!is_in_core(prover->solver, prover->flags[g_array_index(edges, EdgeId, i)]))
            g_array_remove_index(edges, i);
    for (guint i = edges->len; edges->len > 2 && i--;)
        if (check_edges(prover, edges, i) == Z3_L_FALSE)
            g_array_remove_index(edges, i);
    SolverResult *solved = solver_result_new(0, VERDICT_INFEASIBLE, "");
    g_array_append_vals(solved->conflict, edges->data, edges->len);
    return solved;
}

static void try_to_prove(Searcher *searcher, const Prover *prover, PathQuery *question)
{
    g_autoptr(GArray) edges = choices_on(&question->path);
    for (guint i = prover->conflicts->len; i--;) {
        if (edges_contain(edges, ((const SolverResult *)prover->conflicts->pdata[i])->conflict)) {
            tell_solver_result(searcher, question, prover->conflicts->pdata[i]);
            return;
        }
    }
    const Z3_lbool outcome = check_edges(prover, edges, G_MAXUINT);
    question->timed_out |= outcome == Z3_L_UNDEF;
    if (outcome == Z3_L_FALSE) {
        g_ptr_array_add(prover->conflicts, conflict_among(prover, edges));
        tell_solver_result(searcher, question, prover->conflicts->pdata[prover->conflicts->len - 1]);
    } else if (outcome == Z3_L_TRUE && !prover->machine->unknowns->len) {
        question->obstacle = NULL;
    } else if (outcome == Z3_L_TRUE) {
        Z3_model model = model_of(prover->solver);
        question->obstacle = first_obstacle(prover->machine->unknowns, model);
        Z3_model_dec_ref(z3, model);
    }
}

bool prove_each(Searcher *searcher, Bounds bounds)
{
    const Function *function = searcher->task->function;
    Prover prover = {0};
    NodeId start = NO_NODE;
    bool was_cut_short = false;
    for (guint i = 0; i < searcher->questions->len; i++) {
        PathQuery *question = &g_array_index(searcher->questions, PathQuery, i);
        if (question->verdict != VERDICT_UNKNOWN)
            continue;
        if (question->path.first != start) {
            start = question->path.first;
            prover = prover_for(searcher, start, bounds);
            was_cut_short |= prover.machine->was_cut_short;
        }
        if (prover.taken)
            try_to_prove(searcher, &prover, question);
        else if (function->steps[question->path.first].kind == STEP_CATCH)
            question->obstacle = "it starts in a catch handler";
    }
    return was_cut_short;
}

void prove_by_unrolling(Searcher *searcher, Bounds bounds)
{
    if (!searcher->shape->is_structured || searcher->task->function->numbering->sources->len == 1)
        return;
    Machine *machine = machine_for(searcher, true, bounds);
    const Unrolled *unrolled = flow_unrolled(machine, searcher->shape, searcher->task->function);
    Z3_solver solver = solver_new(searcher, machine);
    Term outgrows = flag_for(solver, unrolled->outgrows);
    if (Z3_solver_check_assumptions(z3, solver, 1, &outgrows) != Z3_L_FALSE)
        return;
    Z3_solver_assert(z3, solver, unrolled->completes);
    for (guint i = 0; i < searcher->questions->len; i++) {
        PathQuery *question = &g_array_index(searcher->questions, PathQuery, i);
        if (question->verdict != VERDICT_UNKNOWN)
            continue;
        g_autoptr(GPtrArray) assumptions = keeping_to(unrolled, &question->path);
        if (solver_check(solver, assumptions) != Z3_L_FALSE)
            continue;
        SolverResult *solved = solver_result_new(0, VERDICT_INFEASIBLE, "");
        g_array_append_vals(solved->conflict, question->path.edges->data, question->path.edges->len);
        tell_solver_result(searcher, question, solved);
    }
}
