/* The result of `solve`, as JSON. */
#pragma once

#include "render/json/json.h"

/* Takes `overview`, and adds the totals and the functions to it. */
void solve_write_json(FILE *stream, Json *overview, const GArray *all);
