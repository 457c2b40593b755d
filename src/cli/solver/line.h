/* --reach */
#pragma once

#include "cli/solver/inquiry.h"
#include "render/solve.h"

typedef struct {
    const char *file; /* As the user named it. */
    uint32_t line;
    bool has_all_paths; /* Every path through the line is being asked about. */
    Verdict verdict;
} LineGoal;

bool want_paths_to_line(Inquiry *inquiry, const GPtrArray *subjects, LineGoal *goal, GError **error);

/* Sets the goal's verdict, and returns the one path that says most about it. */
Feasibility best_to_line(const Inquiry *inquiry, LineGoal *goal);

void tell_of_line(Invocation *invocation, const Inquiry *inquiry, const Feasibility *best, Verdict verdict);
