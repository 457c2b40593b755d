/* --tests */
#pragma once

#include "cli/solver/session.h"
#include "render/solve.h"

/* `all` is an array of Feasibility. Adds the files that it writes to `overview`. */
bool write_tests(const Session *session, const GArray *all, Json *overview, GError **error);
