/* --reach */
#pragma once

#include "cli/solver/session.h"
#include "render/solve.h"

typedef struct {
    uint32_t line;
    bool has_all_paths; /* Every path through the line is being asked about. */
    Verdict verdict;
} LineGoal;

bool want_paths_to_line(Session *session, const GPtrArray *subjects, LineGoal *goal, GError **error);

/* Sets the goal's verdict, and returns the one path that says most about it. */
Feasibility best_to_line(const Session *session, LineGoal *goal);

void tell_of_line(Invocation *invocation, const Session *session, const Feasibility *best, Verdict verdict);
