/* Where the tests of --tests come from: the solver's inputs for paths, and then a search that runs the code. */
#pragma once

#include "cli/solver/surroundings.h"
#include "solve/tests/workshop.h"

/* `all` is an array of Feasibility. Returns a GPtrArray of GeneratedTest by ProgramUnit, with names. */
GHashTable *gather_tests(const SolverJob *job, const GArray *all, const Surroundings *surroundings,
                         const Workshop *workshop);
