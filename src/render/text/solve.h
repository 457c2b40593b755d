/* The result of `solve`, for people. `all` is an array of Feasibility. */
#pragma once

#include "render/text/console.h"

/* With `in_detail` it lists each function's paths, and otherwise a line for each function. No list passes `most`. */
void solve_print(const Console *console, const GArray *all, bool in_detail, guint most);
