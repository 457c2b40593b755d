/* The result of `solve`, for people and as JSON. `all` is an array of Feasibility. */
#pragma once

#include "render/rulings.h"

/* With `in_detail` it lists each function's paths, and otherwise a line for each function. No list passes `most`. */
void solve_print(const Page *page, const GArray *all, bool in_detail, guint most);

/* Takes `overview`, and adds the totals and the functions to it. */
void solve_write_json(FILE *stream, Json *overview, const GArray *all);
