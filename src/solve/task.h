/* What the solver is asked about one function, and where its results go. */
#pragma once

#include "model/profile/verdicts.h"
#include "solve/machine/code.h"

typedef struct {
    unsigned query_ms, function_ms;
    unsigned turns; /* The most that a loop is unrolled. */
    char *const *input_functions;
} Limits;

typedef enum { GOAL_VERDICTS, GOAL_ONE_INPUT, GOAL_PROOFS } Goal;

typedef struct {
    const Code *code;
    const Function *function;
    GArray *paths; /* The PathIds that are asked about. */
    Goal goal;
    Verdicts *verdicts; /* Where the results go. */
    const GArray *ran;  /* Of CountedPath. */
} SolverTask;

/* A later result for a path replaces an earlier one. It is not kept by the callee. */
typedef void SolverResultSink(const SolverResult *solved, void *context);
