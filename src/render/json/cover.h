/* Coverage, as JSON. */
#pragma once

#include "analysis/coverage/baseline.h"
#include "render/json/json.h"

Json *json_ratio(Ratio ratio);
void cover_write_json(FILE *stream, const Coverage *coverage, const Baseline *baseline, const GArray *checks);

/* One file of it, with the lines in `range`. Without its `text`, there are only those with counts. */
void source_write_json(FILE *stream, const Coverage *coverage, const char *path, const GPtrArray *text,
                       LineRange range);

void witnesses_write_json(FILE *stream, const Path *path, const GArray *witnesses);
