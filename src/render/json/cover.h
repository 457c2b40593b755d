/* Coverage, as JSON. */
#pragma once

#include "analysis/coverage/coverage.h"
#include "render/json/json.h"

Json *json_ratio(Ratio ratio);
void cover_write_json(FILE *stream, const Coverage *coverage, const GArray *checks);

void witnesses_write_json(FILE *stream, const Path *path, const GArray *witnesses);
