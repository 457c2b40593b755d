/* Finds inputs for paths. */
#include "solve/searcher.h"
#include "solve/test_case.h"

typedef struct {
    Machine *machine;
    const Unrolled *unrolled;
    Z3_solver solver;
    Term testable;
} Witnesser;

/* One call often takes several paths. */
static void tell_all_taken(Searcher *searcher, const Witnesser *witnesser, bool is_testable)
{
    Z3_model model = model_of(witnesser->solver);
    const char *obstacle = is_testable ? NULL : first_obstacle(witnesser->machine->untestables, model);
    SolverResult *solved = solver_result_new(0, VERDICT_FEASIBLE, obstacle ? obstacle : "");
    describe_witness(solved, witnesser->machine, searcher->shape->function, witnesser->unrolled->parameters, model);
    for (guint i = 0; i < witnesser->unrolled->ends->len; i++) {
        const PathEnd *end = &g_array_index(witnesser->unrolled->ends, PathEnd, i);
        PathQuery *question =
            model_holds(model, end->guard)
                ? g_hash_table_lookup(searcher->by_id, GSIZE_TO_POINTER(model_number(model, end->path)))
                : NULL;
        if (question && (question->verdict != VERDICT_FEASIBLE || (*solved->test && !question->has_test)))
            tell_solver_result(searcher, question, solved);
    }
    Z3_model_dec_ref(z3, model);
}

static void try_to_witness(Searcher *searcher, const Witnesser *witnesser, PathQuery *question)
{
    g_autoptr(GPtrArray) assumptions = keeping_to(witnesser->unrolled, &question->path);
    const bool may_return = !path_is_unfinished(&question->path);
    if (may_return)
        g_ptr_array_add(assumptions, witnesser->testable);
    Z3_lbool outcome = solver_check(witnesser->solver, assumptions);
    const bool is_testable = may_return && outcome == Z3_L_TRUE;
    if (may_return && !is_testable && question->verdict == VERDICT_UNKNOWN &&
        (outcome == Z3_L_UNDEF || is_in_core(witnesser->solver, witnesser->testable))) {
        g_ptr_array_set_size(assumptions, (gint)assumptions->len - 1);
        outcome = solver_check(witnesser->solver, assumptions);
    }
    question->timed_out |= outcome == Z3_L_UNDEF;
    if (outcome == Z3_L_TRUE)
        tell_all_taken(searcher, witnesser, is_testable);
}

static bool wants_witness(const Searcher *searcher, const PathQuery *question)
{
    return question->verdict != VERDICT_INFEASIBLE && !question->has_test &&
           !(question->verdict == VERDICT_FEASIBLE && path_is_unfinished(&question->path)) &&
           !(searcher->task->goal == GOAL_ONE_INPUT && searcher->has_found_one);
}

bool witness_each(Searcher *searcher, Bounds bounds)
{
    Machine *machine = machine_for(searcher, false, bounds);
    Witnesser witnesser = {machine, flow_unrolled(machine, searcher->shape, searcher->task->function), NULL, NULL};
    g_array_append_vals(machine->untestables,
                        &(Obstacle){negation(witnesser.unrolled->returns),
                                    "the call does not return within the bounds on loops, calls and buffers"},
                        1);
    Term untestable = no;
    for (guint i = 0; i < machine->untestables->len; i++)
        untestable = either(untestable, g_array_index(machine->untestables, Obstacle, i).guard);
    witnesser.solver = solver_new(searcher, machine);
    witnesser.testable = flag_for(witnesser.solver, negation(untestable));
    Z3_solver_assert(z3, witnesser.solver, witnesser.unrolled->completes);

    bool is_left = false;
    for (guint i = 0; i < searcher->questions->len; i++) {
        PathQuery *question = &g_array_index(searcher->questions, PathQuery, i);
        if (wants_witness(searcher, question))
            try_to_witness(searcher, &witnesser, question);
        is_left |= wants_witness(searcher, question);
    }
    Z3_solver_dec_ref(z3, witnesser.solver);
    return is_left && machine->was_cut_short;
}
