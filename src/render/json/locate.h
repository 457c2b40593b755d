/* The `most` likely suspects, as JSON. */
#pragma once

#include "analysis/spectra/suspects.h"
#include "render/json/json.h"

Json *json_suspect_ranking(const SuspectRanking *ranking, guint most, bool for_page);
