/* Hot paths, as JSON. */
#pragma once

#include "analysis/hot/hot_paths.h"

#include <stdio.h>

/* Functions come in the order of their hottest paths. `idle` lists more FunctionProfiles to include with no paths; or
 * null. */
void report_write_json(FILE *stream, const Project *project, const HotPaths *hot, guint top, const GPtrArray *idle);
