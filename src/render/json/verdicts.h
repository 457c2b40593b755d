/* Whether a path or an outcome is possible, as JSON. */
#pragma once

#include "analysis/feasibility/feasibility.h"
#include "render/json/json.h"

Json *json_dead_outcomes(const Function *function, const GArray *dead);

/* Adds the keys of a verdict to a PATH. */
Json *json_with_path_verdict(Json *path, const Function *function, const PathVerdict *path_verdict);
