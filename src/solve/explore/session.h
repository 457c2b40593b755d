/* An executor that has been built and started. */
#pragma once

#include "solve/explore/goals.h"
#include "solve/explore/sequence.h"
#include "solve/tests/workshop.h"

typedef struct {
    SharedPlan *plan;
    int requests, replies;
    GPid process;
    bool is_lost; /* It no longer answers. */
} Session;

/* `units` are ProgramUnits. Adds their functions to the goals. */
bool session_open(Session *session, const Workshop *workshop, const GPtrArray *units, const Catalogue *catalogue,
                  ExplorerGoals *goals, GError **error);
void session_close(const Session *session);

/* What else came of it is in the plan. */
PlanEnding session_run(Session *session, const CallSequence *sequence);
