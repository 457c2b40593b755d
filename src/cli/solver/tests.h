/* --tests */
#pragma once

#include "cli/solver/job.h"
#include "render/json/json.h"

/* `all` is an array of Feasibility. Adds the files that it writes to `overview`. */
bool write_tests(const SolverJob *job, const GArray *all, Json *overview, GError **error);
