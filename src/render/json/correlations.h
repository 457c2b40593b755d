/* Correlated decisions, as JSON. */
#pragma once

#include "render/json/json.h"

Json *json_correlations(const GArray *correlations, guint most);
