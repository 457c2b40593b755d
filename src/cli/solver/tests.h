/* --tests */
#pragma once

#include "cli/solver/inquiry.h"
#include "render/solve.h"

/* `all` is an array of Feasibility. Adds the files that it writes to `overview`. */
bool write_tests(const Inquiry *inquiry, const GArray *all, Json *overview, GError **error);
