/* Complexity, for people and as JSON. Both list the first `most` functions. */
#pragma once

#include "analysis/complexity/complexity.h"
#include "render/text.h"

void complexity_print(const Page *page, const GArray *complexities, guint most);
void complexity_write_json(FILE *stream, const GArray *complexities, guint most);
