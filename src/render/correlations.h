/* Correlated decisions, for people and as JSON. */
#pragma once

#include "analysis/hot/correlations.h"
#include "render/json.h"
#include "render/text.h"

void correlations_print(const Page *page, const GArray *correlations, guint most);
Json *json_correlations(const GArray *correlations, guint most);
