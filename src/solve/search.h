/* Finds the verdicts on one function's paths: first the proofs, then witnesses within wider and wider bounds. */
#pragma once

#include "model/verdicts.h"
#include "solve/machine.h"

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
    Verdicts *verdicts; /* Where the findings go. */
} Task;

/* A later finding for a path replaces an earlier one. It is not kept by the callee. */
typedef void FindingSink(const Finding *finding, void *context);

/* It leaves the limit for the function to its caller, which may stop it at any moment. */
void search_function(const Task *task, const Limits *limits, FindingSink *sink, void *context);
