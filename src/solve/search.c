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
        const char *reason = question->timed_out  ? "a query" RAN_OUT "time"
                             : question->obstacle ? question->obstacle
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

void search_function(const SolverTask *task, const Limits *limits, SolverResultSink *sink, void *context)
{
    Searcher searcher = {
        task, limits, NULL, sink, context, g_array_new(false, true, sizeof(PathQuery)), g_hash_table_new(NULL, NULL),
        false};
    g_array_set_size(searcher.questions, task->paths->len);
    for (guint i = 0; i < task->paths->len; i++) {
        PathQuery *question = &g_array_index(searcher.questions, PathQuery, i);
        path_init(&question->path, task->function, g_array_index(task->paths, PathId, i), NO_NODE);
        g_hash_table_insert(searcher.by_id, GSIZE_TO_POINTER(question->path.number), question);
    }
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
    const bool has_callees = prove_each(&searcher, first_proof);
    bool may_find_more = task->goal != GOAL_PROOFS && witness_each(&searcher, witness_bounds[0]);
    if (has_callees)
        prove_each(&searcher, second_proof);
    may_find_more = may_find_more && witness_each(&searcher, witness_bounds[1]);
    if (has_unknown(&searcher))
        prove_by_unrolling(&searcher, unrolled_proof);
    prove_each(&searcher, last_proof);
    for (size_t round = 2; may_find_more && round < G_N_ELEMENTS(witness_bounds); round++)
        may_find_more = witness_each(&searcher, witness_bounds[round]);
    tell_the_unknown(&searcher, "there is no proof, and no input within the bounds on loops, calls and buffers");
}
