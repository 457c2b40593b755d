/* What the search for proofs and the search for witnesses share. */
#pragma once

#include "solve/execution/flow.h"
#include "solve/task.h"
#include "solve/worth.h"

typedef struct {
    Path path;
    Verdict verdict;
    const char *obstacle; /* What the proof knew nothing about. */
    bool timed_out, has_test;
    bool was_passed_over; /* Some stage had no time left for it. */
} PathQuery;

typedef struct {
    const SolverTask *task;
    const Limits *limits;
    const Shape *shape;
    SolverResultSink *sink;
    void *context;
    GArray *questions;
    GHashTable *by_id;
    bool has_found_one;
    Tested tested;
    double stage_end; /* In seconds of processor time. */
} Searcher;

/* Gives the next stage this share of the time that is left. */
void stage_begin(Searcher *searcher, double share);
bool stage_is_over(const Searcher *searcher);

/* Z3's SAT solver answers many questions about one formula far sooner than its general one, but knows only bits. */
Z3_solver solver_new(const Searcher *searcher, const Machine *machine);

/* Returns a flag which, if it is assumed, makes the condition hold. */
Term flag_for(Z3_solver solver, Term condition);

Z3_lbool solver_check(Z3_solver solver, const GPtrArray *assumptions);

/* After a check that found one. Release it with Z3_model_dec_ref. */
Z3_model model_of(Z3_solver solver);

/* Gives the result the question's path, and sends it to the sink. It may be sent again for another question. */
void tell_solver_result(Searcher *searcher, PathQuery *question, SolverResult *solved);

/* The user's limits, and the function's own size, are worked into the bounds. */
Machine *machine_for(const Searcher *searcher, bool proves, Bounds bounds);

/* After a check that found a contradiction: whether that needs this flag. */
bool is_in_core(Z3_solver solver, Term flag);

/* Every way off the path is avoided: other starts, and the other edges of its decisions. */
GPtrArray *keeping_to(const Unrolled *unrolled, const Path *path);

/* Returns whether wider bounds could prove more. */
bool prove_each(Searcher *searcher, Bounds bounds);

/* Where loops always end within the bounds, unrolling them misses nothing. */
void prove_by_unrolling(Searcher *searcher, Bounds bounds);

/* Takes the paths that are worth `least` or more, the worthiest first. Returns whether wider bounds could find more. */
bool witness_each(Searcher *searcher, Bounds bounds, Worth least);
