/* Two sets of runs side by side, as JSON. */
#pragma once

#include "render/json/json.h"
#include "render/text/diff.h"

void diff_write_json(FILE *stream, const Diff *diff);

/* All but the list of functions. `page` is the Project that the page shows, or null if this is not for one. */
Json *json_diff_overview(const Diff *diff, guint most, const Project *page);
