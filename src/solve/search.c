#include "solve/search.h"

#include "solve/flow.h"
#include "solve/test_case.h"

static const Bounds first_proof = {0, 0, 0, true, NULL}, second_proof = {0, 3, 2000, true, NULL};
static const Bounds last_proof = {G_MAXUINT, 2, 1000, false, NULL};
static const Bounds witness_bounds[] = {{1, 1, 1000, true, NULL},          {2, 3, 3000, true, NULL},
                                        {1, 2, 1000, false, NULL},         {4, 5, 8000, true, NULL},
                                        {G_MAXUINT, 8, 16000, true, NULL}, {G_MAXUINT, 8, 16000, false, NULL}};

typedef struct {
    Path path;
    Verdict verdict;
    const char *obstacle; /* What the proof knew nothing about. */
    bool timed_out, has_test;
} Question;

typedef struct {
    const Task *task;
    const Limits *limits;
    const Shape *shape;
    FindingSink *sink;
    void *context;
    GArray *questions;
    GHashTable *by_id;
    bool has_found_one;
} Searcher;

/* Z3's SAT solver answers many questions about one formula far sooner than its general one, but knows only bits. */
static Z3_solver solver_new(const Searcher *searcher, const Machine *machine)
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

/* Returns a flag which, if it is assumed, makes the condition hold. */
static Term flag_for(Z3_solver solver, Term condition)
{
    Term flag = fresh_flag();
    Z3_solver_assert(z3, solver, Z3_mk_implies(z3, flag, condition));
    return flag;
}

static Z3_lbool check(Z3_solver solver, const GPtrArray *assumptions)
{
    return Z3_solver_check_assumptions(z3, solver, assumptions->len, (const Term *)assumptions->pdata);
}

static Z3_model model_of(Z3_solver solver)
{
    Z3_model model = Z3_solver_get_model(z3, solver);
    Z3_model_inc_ref(z3, model);
    return model;
}

static void tell(Searcher *searcher, Question *question, Finding *finding)
{
    finding->path = question->path.number;
    question->verdict = finding->verdict;
    question->has_test = *finding->test;
    searcher->has_found_one |= finding->verdict == VERDICT_FEASIBLE;
    searcher->sink(finding, searcher->context);
}

static Machine *machine_for(const Searcher *searcher, bool proves, Bounds bounds)
{
    bounds.turns = MIN(bounds.turns, searcher->limits->turns);
    bounds.instructions += searcher->shape->instruction_count;
    bounds.input_functions = searcher->limits->input_functions;
    return machine_new(searcher->task->code, proves, bounds);
}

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
    GPtrArray *conflicts; /* The Findings of those so far. */
} Prover;

static Z3_lbool check_edges(const Prover *prover, const GArray *edges, guint left_out)
{
    g_autoptr(GPtrArray) assumptions = g_ptr_array_new();
    for (guint i = 0; i < edges->len; i++) {
        const EdgeId edge = g_array_index(edges, EdgeId, i);

        if (i != left_out)
            g_ptr_array_add(assumptions, prover->flags[edge]);
    }
    return check(prover->solver, assumptions);
}

static bool is_in_core(Z3_solver solver, Term flag)
{
    Z3_ast_vector core = Z3_solver_get_unsat_core(z3, solver);
    Z3_ast_vector_inc_ref(z3, core);
    bool found = false;
    for (unsigned i = 0; i < Z3_ast_vector_size(z3, core); i++)
        found |= Z3_ast_vector_get(z3, core, i) == flag;
    Z3_ast_vector_dec_ref(z3, core);
    return found;
}

/* The smaller a conflict, the more paths it settles. */
static Finding *conflict_among(const Prover *prover, GArray *edges)
{
    for (guint i = edges->len; i--;)
        if (!is_in_core(prover->solver, prover->flags[g_array_index(edges, EdgeId, i)]))
            g_array_remove_index(edges, i);
    for (guint i = edges->len; edges->len > 2 && i--;)
        if (check_edges(prover, edges, i) == Z3_L_FALSE)
            g_array_remove_index(edges, i);
    Finding *finding = finding_new(0, VERDICT_INFEASIBLE, "");
    g_array_append_vals(finding->conflict, edges->data, edges->len);
    return finding;
}

/* Both lists rise. */
static bool contains(const GArray *edges, const GArray *conflict)
{
    guint found = 0;
    for (guint i = 0; i < edges->len && found < conflict->len; i++)
        found += g_array_index(edges, EdgeId, i) == g_array_index(conflict, EdgeId, found);
    return found == conflict->len;
}

static void try_to_prove(Searcher *searcher, const Prover *prover, Question *question)
{
    g_autoptr(GArray) edges = choices_on(&question->path);
    for (guint i = prover->conflicts->len; i--;) {
        if (contains(edges, ((const Finding *)prover->conflicts->pdata[i])->conflict)) {
            tell(searcher, question, prover->conflicts->pdata[i]);
            return;
        }
    }
    const Z3_lbool outcome = check_edges(prover, edges, G_MAXUINT);
    question->timed_out |= outcome == Z3_L_UNDEF;
    if (outcome == Z3_L_FALSE) {
        g_ptr_array_add(prover->conflicts, conflict_among(prover, edges));
        tell(searcher, question, prover->conflicts->pdata[prover->conflicts->len - 1]);
    } else if (outcome == Z3_L_TRUE && !prover->machine->unknowns->len) {
        question->obstacle = NULL;
    } else if (outcome == Z3_L_TRUE) {
        Z3_model model = model_of(prover->solver);
        question->obstacle = first_obstacle(prover->machine->unknowns, model);
        Z3_model_dec_ref(z3, model);
    }
}

/* Returns whether wider bounds could prove more. */
static bool prove_each(Searcher *searcher, Bounds bounds)
{
    const Function *function = searcher->task->function;
    Prover prover = {0};
    NodeId start = NO_NODE;
    bool was_cut_short = false;
    for (guint i = 0; i < searcher->questions->len; i++) {
        Question *question = &g_array_index(searcher->questions, Question, i);
        if (question->verdict != VERDICT_UNKNOWN)
            continue;
        if (question->path.first != start) {
            start = question->path.first;
            Machine *machine = machine_for(searcher, true, bounds);
            Term *taken = flow_once(machine, searcher->shape, function, start);
            was_cut_short |= machine->was_cut_short;
            prover = (Prover){machine, solver_new(searcher, machine), taken, g_new0(Term, function->graph->edge_count),
                              g_ptr_array_new()};
            for (EdgeId edge = 0; taken && edge < function->graph->edge_count; edge++)
                if (graph_out_degree(function->graph, function->graph->edges[edge].from) > 1)
                    prover.flags[edge] = flag_for(prover.solver, taken[edge] ? taken[edge] : no);
        }
        if (prover.taken)
            try_to_prove(searcher, &prover, question);
        else if (function->steps[question->path.first].kind == STEP_CATCH)
            question->obstacle = "it starts in a catch handler";
    }
    return was_cut_short;
}

/* Every way off the path is avoided: other starts, and the other edges of its decisions. */
static GPtrArray *keeping_to(const Unrolled *unrolled, const Path *path)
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

/* Where loops always end within the bounds, unrolling them misses nothing. */
static void prove_by_unrolling(Searcher *searcher)
{
    if (!searcher->shape->is_tame || searcher->task->function->numbering->sources->len == 1)
        return;
    Machine *machine = machine_for(searcher, true, (Bounds){G_MAXUINT, 2, second_proof.instructions, true, NULL});
    const Unrolled *unrolled = flow_unrolled(machine, searcher->shape, searcher->task->function);
    Z3_solver solver = solver_new(searcher, machine);
    Term outgrows = flag_for(solver, unrolled->outgrows);
    if (Z3_solver_check_assumptions(z3, solver, 1, &outgrows) != Z3_L_FALSE)
        return;
    Z3_solver_assert(z3, solver, unrolled->completes);
    for (guint i = 0; i < searcher->questions->len; i++) {
        Question *question = &g_array_index(searcher->questions, Question, i);
        g_autoptr(GPtrArray) assumptions = keeping_to(unrolled, &question->path);
        if (question->verdict != VERDICT_UNKNOWN || check(solver, assumptions) != Z3_L_FALSE)
            continue;
        Finding *finding = finding_new(0, VERDICT_INFEASIBLE, "");
        finding->conflict = choices_on(&question->path);
        tell(searcher, question, finding);
    }
}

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
    Finding *finding = finding_new(0, VERDICT_FEASIBLE, obstacle ? obstacle : "");
    describe_witness(finding, witnesser->machine, searcher->shape->function, witnesser->unrolled->parameters, model);
    for (guint i = 0; i < witnesser->unrolled->ends->len; i++) {
        const PathEnd *end = &g_array_index(witnesser->unrolled->ends, PathEnd, i);
        Question *question =
            model_holds(model, end->guard)
                ? g_hash_table_lookup(searcher->by_id, GSIZE_TO_POINTER(model_number(model, end->path)))
                : NULL;
        if (question && (question->verdict == VERDICT_UNKNOWN || (*finding->test && !question->has_test)))
            tell(searcher, question, finding);
    }
    Z3_model_dec_ref(z3, model);
}

static void try_to_witness(Searcher *searcher, const Witnesser *witnesser, Question *question)
{
    g_autoptr(GPtrArray) assumptions = keeping_to(witnesser->unrolled, &question->path);
    const bool may_return = !path_is_unfinished(&question->path);
    if (may_return)
        g_ptr_array_add(assumptions, witnesser->testable);
    Z3_lbool outcome = check(witnesser->solver, assumptions);
    const bool is_testable = may_return && outcome == Z3_L_TRUE;
    if (may_return && !is_testable && question->verdict == VERDICT_UNKNOWN &&
        (outcome == Z3_L_UNDEF || is_in_core(witnesser->solver, witnesser->testable))) {
        g_ptr_array_set_size(assumptions, (gint)assumptions->len - 1);
        outcome = check(witnesser->solver, assumptions);
    }
    question->timed_out |= outcome == Z3_L_UNDEF;
    if (outcome == Z3_L_TRUE)
        tell_all_taken(searcher, witnesser, is_testable);
}

static bool wants_witness(const Searcher *searcher, const Question *question)
{
    return question->verdict != VERDICT_INFEASIBLE && !question->has_test &&
           !(question->verdict == VERDICT_FEASIBLE && path_is_unfinished(&question->path)) &&
           !(searcher->task->goal == GOAL_ONE_INPUT && searcher->has_found_one);
}

/* Returns whether wider bounds could find more. */
static bool witness_each(Searcher *searcher, Bounds bounds)
{
    Machine *machine = machine_for(searcher, false, bounds);
    Witnesser witnesser = {machine, flow_unrolled(machine, searcher->shape, searcher->task->function), NULL, NULL};
    g_array_append_vals(machine->untestables,
                        &(Obstacle){negation(witnesser.unrolled->returns), "the call does not return"}, 1);
    Term untestable = no;
    for (guint i = 0; i < machine->untestables->len; i++)
        untestable = either(untestable, g_array_index(machine->untestables, Obstacle, i).guard);
    witnesser.solver = solver_new(searcher, machine);
    witnesser.testable = flag_for(witnesser.solver, negation(untestable));
    Z3_solver_assert(z3, witnesser.solver, witnesser.unrolled->completes);

    bool is_left = false;
    for (guint i = 0; i < searcher->questions->len; i++) {
        Question *question = &g_array_index(searcher->questions, Question, i);
        if (wants_witness(searcher, question))
            try_to_witness(searcher, &witnesser, question);
        is_left |= wants_witness(searcher, question);
    }
    Z3_solver_dec_ref(z3, witnesser.solver);
    return is_left && machine->was_cut_short;
}

static void tell_the_unknown(Searcher *searcher, const char *otherwise)
{
    for (guint i = 0; i < searcher->questions->len; i++) {
        Question *question = &g_array_index(searcher->questions, Question, i);
        const char *reason = question->timed_out  ? "a query ran out of time"
                             : question->obstacle ? question->obstacle
                                                  : otherwise;
        if (question->verdict == VERDICT_UNKNOWN && reason)
            tell(searcher, question, finding_new(0, VERDICT_UNKNOWN, reason));
    }
}

static bool has_unknown(const Searcher *searcher)
{
    for (guint i = 0; i < searcher->questions->len; i++)
        if (g_array_index(searcher->questions, Question, i).verdict == VERDICT_UNKNOWN)
            return true;
    return false;
}

void search_function(const Task *task, const Limits *limits, FindingSink *sink, void *context)
{
    Searcher searcher = {
        task, limits, NULL, sink, context, g_array_new(false, true, sizeof(Question)), g_hash_table_new(NULL, NULL),
        false};
    g_array_set_size(searcher.questions, task->paths->len);
    for (guint i = 0; i < task->paths->len; i++) {
        Question *question = &g_array_index(searcher.questions, Question, i);
        path_init(&question->path, task->function, g_array_index(task->paths, PathId, i), NO_NODE);
        g_hash_table_insert(searcher.by_id, GSIZE_TO_POINTER(question->path.number), question);
    }
    LLVMValueRef function = code_function(task->code, task->function->symbol);
    if (!function || function_has_cuts(task->function)) {
        tell_the_unknown(&searcher, function ? "its function is cut, at setjmp, at co_await or for its size"
                                             : "its function has no bitcode");
        return;
    }
    searcher.shape = shape_new(function, task->code->bitcode->signposts, task->function->fingerprint);
    const bool has_callees = prove_each(&searcher, first_proof);
    bool may_find_more = task->goal != GOAL_PROOFS && witness_each(&searcher, witness_bounds[0]);
    if (has_callees)
        prove_each(&searcher, second_proof);
    may_find_more = may_find_more && witness_each(&searcher, witness_bounds[1]);
    if (has_unknown(&searcher))
        prove_by_unrolling(&searcher);
    prove_each(&searcher, last_proof);
    for (size_t round = 2; may_find_more && round < G_N_ELEMENTS(witness_bounds); round++)
        may_find_more = witness_each(&searcher, witness_bounds[round]);
    tell_the_unknown(&searcher, "there is no proof, and no input within the bounds on loops, calls and buffers");
}
