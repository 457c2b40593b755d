/* Finds the verdicts on one function's paths: first the proofs, then witnesses within wider and wider bounds. */
#pragma once

#include "solve/task.h"

/* It leaves the limit for the function to its caller, which may stop it at any moment. */
void search_function(const SolverTask *task, const Limits *limits, SolverResultSink *sink, void *context);
