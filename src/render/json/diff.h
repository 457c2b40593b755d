/* Two sets of runs side by side, as JSON. */
#pragma once

#include "render/json/json.h"
#include "render/text/diff.h"

void diff_write_json(FILE *stream, const Diff *diff);

/* All but the list of functions. */
Json *json_diff_overview(const Diff *diff, guint most, bool for_page);
