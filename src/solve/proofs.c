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
    Term *taken, *flags; /* By edge. */
} Prover;

/* Every flag is made now: adding them between queries makes those many times slower. */
static Prover prover_for(const Searcher *searcher, NodeId start, Bounds bounds)
{
    const Graph *graph = searcher->task->function->graph;
    Machine *machine = machine_for(searcher, true, bounds);
    Term *taken = flow_once(machine, searcher->shape, searcher->task->function, start);
    const Prover prover = {machine, solver_new(searcher, machine), taken, g_new0(Term, graph->edge_count)};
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

/* `open` has the PathQueries from one start that have no verdict. It loses those that have the conflict. */
static void tell_conflict(Searcher *searcher, SolverResult *solved, GPtrArray *open)
{
    for (guint i = open->len; i--;)
        if (edges_contain(((const PathQuery *)open->pdata[i])->path.edges, solved->conflict))
            tell_solver_result(searcher, g_ptr_array_steal_index_fast(open, i), solved);
}

static void try_to_prove(Searcher *searcher, const Prover *prover, PathQuery *question, GPtrArray *open)
{
    g_autoptr(GArray) edges = choices_on(&question->path);
    const Z3_lbool outcome = check_edges(prover, edges, G_MAXUINT);
    question->timed_out |= outcome == Z3_L_UNDEF;
    if (outcome == Z3_L_FALSE) {
        tell_conflict(searcher, conflict_among(prover, edges), open);
    } else if (outcome == Z3_L_TRUE && !prover->machine->unknowns->len) {
        question->obstacle = NULL;
    } else if (outcome == Z3_L_TRUE) {
        Z3_model model = model_of(prover->solver);
        question->obstacle = first_obstacle(prover->machine->unknowns, model);
        Z3_model_dec_ref(z3, model);
    }
}

typedef struct {
    Prover prover;
    GPtrArray *open;
} PathsFromStart;

/* The questions are in a random order, so each conflict is soon met that many paths have. */
bool prove_each(Searcher *searcher, Bounds bounds)
{
    const Function *function = searcher->task->function;
    g_autofree PathsFromStart *starts = g_new0(PathsFromStart, function->graph->node_count);
    PathQuery *questions = (PathQuery *)searcher->questions->data, *end = questions + searcher->questions->len;
    for (PathQuery *question = questions; question < end; question++) {
        GPtrArray **open = &starts[question->path.first].open;
        if (question->verdict == VERDICT_UNKNOWN)
            g_ptr_array_add(*open = *open ? *open : g_ptr_array_new(), question);
    }
    bool was_cut_short = false, is_over = false;
    for (PathQuery *question = questions; question < end; question++) {
        if (question->verdict != VERDICT_UNKNOWN)
            continue;
        is_over = is_over || stage_is_over(searcher);
        question->was_passed_over |= is_over;
        PathsFromStart *start = &starts[question->path.first];
        if (is_over)
            continue;
        if (!start->prover.machine)
            start->prover = prover_for(searcher, question->path.first, bounds);
        was_cut_short |= start->prover.machine->was_cut_short;
        if (start->prover.taken)
            try_to_prove(searcher, &start->prover, question, start->open);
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
        if (question->verdict != VERDICT_UNKNOWN || stage_is_over(searcher))
            continue;
        g_autoptr(GPtrArray) assumptions = keeping_to(unrolled, &question->path);
        if (solver_check(solver, assumptions) != Z3_L_FALSE)
            continue;
        SolverResult *solved = solver_result_new(0, VERDICT_INFEASIBLE, "");
        g_array_append_vals(solved->conflict, question->path.edges->data, question->path.edges->len);
        tell_solver_result(searcher, question, solved);
    }
}
