#include "solve/search.h"

#include "solve/searcher.h"

static const Bounds first_proof = {.is_rough = true};
static const Bounds second_proof = {.call_depth = 3, .instructions = 2000, .is_rough = true};
static const Bounds unrolled_proof = {.turns = G_MAXUINT, .call_depth = 2, .instructions = 2000, .is_rough = true};
static const Bounds last_proof = {.call_depth = 2, .instructions = 1000};
static const Bounds witness_bounds[] = {
    {.turns = 1, .call_depth = 1, .instructions = 1000, .has_small_inputs = true},
    {.turns = 2, .call_depth = 3, .instructions = 3000, .has_small_inputs = true},
    {.turns = 1, .call_depth = 2, .instructions = 1000},
    {.turns = 4, .call_depth = 5, .instructions = 8000, .has_small_inputs = true},
    {.turns = G_MAXUINT, .call_depth = 8, .instructions = 16000, .has_small_inputs = true},
    {.turns = G_MAXUINT, .call_depth = 8, .instructions = 16000},
};

static void tell_the_unknown(Searcher *searcher, const char *otherwise)
{
    for (guint i = 0; i < searcher->questions->len; i++) {
        PathQuery *question = &g_array_index(searcher->questions, PathQuery, i);
        const char *reason = question->timed_out         ? "a query" RAN_OUT "time"
                             : question->was_passed_over ? "its function" RAN_OUT "time"
                             : question->obstacle        ? question->obstacle
                                                         : otherwise;
        if (question->verdict == VERDICT_UNKNOWN && reason)
            tell_solver_result(searcher, question, solver_result_new(0, VERDICT_UNKNOWN, reason));
    }
}

static bool has_unknown(const Searcher *searcher)
{
    for (guint i = 0; i < searcher->questions->len; i++)
        if (g_array_index(searcher->questions, PathQuery, i).verdict == VERDICT_UNKNOWN)
            return true;
    return false;
}

/* A shuffle with a fixed seed. */
static void add_questions(Searcher *searcher)
{
    const SolverTask *task = searcher->task;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) ids = g_array_copy(task->paths);
    g_array_set_size(searcher->questions, ids->len);
    for (guint i = 0; ids->len; i++) {
        const guint chosen =
            task->goal == GOAL_ONE_INPUT ? ids->len - 1 : (guint)g_rand_int_range(random, 0, (gint32)ids->len);
        PathQuery *question = &g_array_index(searcher->questions, PathQuery, task->goal == GOAL_ONE_INPUT ? chosen : i);
        path_init(&question->path, task->function, g_array_index(ids, PathId, chosen), NO_NODE);
        g_hash_table_insert(searcher->by_id, GSIZE_TO_POINTER(question->path.number), question);
        g_array_remove_index_fast(ids, chosen);
    }
}

static void witness_in_rounds(Searcher *searcher, size_t first, size_t end, Worth least, double share)
{
    for (bool may_find_more = searcher->task->goal != GOAL_PROOFS; may_find_more && first < end; first++) {
        stage_begin(searcher, share);
        may_find_more = witness_each(searcher, witness_bounds[first], least);
    }
}

/* Each stage has a share of the time that is left. What adds to coverage comes before what only settles a path. */
static void search(Searcher *searcher)
{
    const bool is_audit = searcher->task->goal == GOAL_PROOFS;
    stage_begin(searcher, is_audit ? 1 : 0.3);
    const bool has_callees = prove_each(searcher, first_proof);
    witness_in_rounds(searcher, 0, 2, WORTH_MCDC_VECTOR, 0.2);
    stage_begin(searcher, is_audit ? 1 : 0.3);
    if (has_callees)
        prove_each(searcher, second_proof);
    witness_in_rounds(searcher, 0, 2, WORTH_PATH, 0.2);
    stage_begin(searcher, is_audit ? 1 : 0.1);
    if (has_unknown(searcher))
        prove_by_unrolling(searcher, unrolled_proof);
    stage_begin(searcher, is_audit ? 1 : 0.5);
    prove_each(searcher, last_proof);
    witness_in_rounds(searcher, 2, G_N_ELEMENTS(witness_bounds), WORTH_PATH, 0.5);
}

void search_function(const SolverTask *task, const Limits *limits, SolverResultSink *sink, void *context)
{
    Searcher searcher = {task,
                         limits,
                         NULL,
                         sink,
                         context,
                         g_array_new(false, true, sizeof(PathQuery)),
                         g_hash_table_new(NULL, NULL),
                         false,
                         tested_by(task->function, task->ran),
                         0};
    add_questions(&searcher);
    LLVMValueRef function = code_function(task->code, task->function->symbol);
    if (!function || function_has_cuts(task->function)) {
        tell_the_unknown(&searcher, function ? "its function is cut, at setjmp, at co_await or for its size"
                                             : "its function is an initialiser, or has a copy for each processor");
        return;
    }
    searcher.shape = shape_new(function, task->code->bitcode->jump_labels, task->function->fingerprint);
    if (searcher.shape->misses_jump_labels) {
        tell_the_unknown(&searcher, "its bitcode does not fit its map");
        return;
    }
    search(&searcher);
    tell_the_unknown(&searcher, "there is no proof, and no input within the bounds on loops, calls and buffers");
}
