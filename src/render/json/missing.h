/* What lacks a test, and what has changed since earlier data. */
#pragma once

#include "analysis/coverage/baseline.h"
#include "render/json/json.h"

/* Sets `missing_lines`, `missing_outcomes` and `missing_mcdc`. */
void json_set_missing(Json *object, const FileCounts *file);

/* Of an array of CoverageChange. */
Json *json_coverage_changes(const GArray *changes);
