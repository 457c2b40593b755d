/* --reach */
#pragma once

#include "analysis/feasibility/feasibility.h"
#include "cli/solver/job.h"

typedef struct {
    const char *file; /* As the user named it. */
    uint32_t line;
    bool has_all_paths; /* Every path through the line is being asked about. */
    Verdict verdict;
} LineGoal;

bool want_paths_to_line(SolverJob *job, const GPtrArray *functions, LineGoal *goal, GError **error);

/* Sets the goal's verdict, and returns the one path that says most about it. */
Feasibility best_to_line(const SolverJob *job, LineGoal *goal);

void tell_of_line(Invocation *invocation, const SolverJob *job, const Feasibility *best, Verdict verdict);
