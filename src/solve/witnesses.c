/* Finds inputs for paths. */
#include "solve/searcher.h"
#include "solve/simplify.h"
#include "solve/tests/test_case.h"

typedef struct {
    Machine *machine;
    const Unrolled *unrolled;
    Z3_solver solver;
    Term testable;        /* A flag. */
    Term is_good;         /* What holds of a witness that is a test. */
    GPtrArray *dead_ends; /* Each is a GPtrArray of assumptions that cannot all hold within these bounds. */
} Witnesser;

/* One call often takes several paths. */
static void tell_all_taken(Searcher *searcher, const Witnesser *witnesser, bool is_testable)
{
    Z3_model model = model_of(witnesser->solver);
    model = is_testable ? model_simplified(witnesser->machine, model, witnesser->is_good) : model;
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

static bool has_dead_end(const Witnesser *witnesser, const GPtrArray *assumptions)
{
    g_autoptr(GHashTable) assumed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < assumptions->len; i++)
        g_hash_table_add(assumed, assumptions->pdata[i]);
    for (guint i = witnesser->dead_ends->len; i--;) {
        const GPtrArray *core = witnesser->dead_ends->pdata[i];
        guint found = 0;
        while (found < core->len && g_hash_table_contains(assumed, core->pdata[found]))
            found++;
        if (found == core->len)
            return true;
    }
    return false;
}

/* Most paths of a large function fail for a reason that an earlier one has shown. */
static Z3_lbool check(const Witnesser *witnesser, const GPtrArray *assumptions)
{
    if (has_dead_end(witnesser, assumptions))
        return Z3_L_FALSE;
    const Z3_lbool outcome = solver_check(witnesser->solver, assumptions);
    if (outcome != Z3_L_FALSE)
        return outcome;
    Z3_ast_vector core = Z3_solver_get_unsat_core(z3, witnesser->solver);
    Z3_ast_vector_inc_ref(z3, core);
    GPtrArray *flags = g_ptr_array_new();
    for (unsigned i = 0; i < Z3_ast_vector_size(z3, core); i++)
        g_ptr_array_add(flags, Z3_ast_vector_get(z3, core, i));
    Z3_ast_vector_dec_ref(z3, core);
    g_ptr_array_add(witnesser->dead_ends, flags);
    return outcome;
}

static void try_to_witness(Searcher *searcher, const Witnesser *witnesser, PathQuery *question)
{
    g_autoptr(GPtrArray) assumptions = keeping_to(witnesser->unrolled, &question->path);
    const bool may_return = !path_is_unfinished(&question->path);
    if (may_return)
        g_ptr_array_add(assumptions, witnesser->testable);
    Z3_lbool outcome = check(witnesser, assumptions);
    const bool is_testable = may_return && outcome == Z3_L_TRUE;
    if (may_return && !is_testable && question->verdict == VERDICT_UNKNOWN) {
        g_ptr_array_set_size(assumptions, (gint)assumptions->len - 1);
        outcome = check(witnesser, assumptions);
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

static bool wants_any(const Searcher *searcher, Worth least)
{
    for (guint i = 0; i < searcher->questions->len; i++) {
        const PathQuery *question = &g_array_index(searcher->questions, PathQuery, i);
        if (wants_witness(searcher, question) && worth_of(&searcher->tested, &question->path) <= least)
            return true;
    }
    return false;
}

bool witness_each(Searcher *searcher, Bounds bounds, Worth least)
{
    if (!wants_any(searcher, least))
        return false;
    Machine *machine = machine_for(searcher, false, bounds);
    Witnesser witnesser = {machine, flow_unrolled(machine, searcher->shape, searcher->task->function),
                           .dead_ends = g_ptr_array_new()};
    g_array_append_vals(machine->untestables,
                        &(Obstacle){negation(witnesser.unrolled->returns),
                                    "the call does not return within the bounds on loops, calls and buffers"},
                        1);
    Term untestable = no;
    for (guint i = 0; i < machine->untestables->len; i++)
        untestable = either(untestable, g_array_index(machine->untestables, Obstacle, i).guard);
    witnesser.solver = solver_new(searcher, machine);
    witnesser.testable = flag_for(witnesser.solver, negation(untestable));
    witnesser.is_good = both(both(machine->facts, witnesser.unrolled->completes), negation(untestable));
    Z3_solver_assert(z3, witnesser.solver, witnesser.unrolled->completes);

    g_autofree bool *was_tried = g_new0(bool, searcher->questions->len);
    bool is_over = false;
    for (Worth worth = 0; worth <= least; worth++) {
        for (guint i = 0; i < searcher->questions->len; i++) {
            PathQuery *question = &g_array_index(searcher->questions, PathQuery, i);
            if (was_tried[i] || !wants_witness(searcher, question) ||
                worth_of(&searcher->tested, &question->path) > worth)
                continue;
            is_over = is_over || stage_is_over(searcher);
            question->was_passed_over |= is_over;
            was_tried[i] = true;
            if (!is_over)
                try_to_witness(searcher, &witnesser, question);
        }
    }
    Z3_solver_dec_ref(z3, witnesser.solver);
    return machine->was_cut_short;
}
