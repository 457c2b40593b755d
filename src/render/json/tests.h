/* The JSON of `footpath tests`. */
#pragma once

#include "analysis/selection/impact.h"
#include "render/json/json.h"

/* `reasons` is an array of Reason, or null. */
Json *json_test_choice(const TestChoice *choice, const GArray *reasons);
