/* Hot paths, for people and as JSON. */
#pragma once

#include "analysis/hot/hot_paths.h"
#include "render/text.h"

/* Lists the first `top` paths, each with at most `most_decisions` lines. */
void report_print(const Page *page, const Project *project, const HotPaths *hot, guint top, guint most_decisions);

/* Which functions' counts were left out because they have been edited since. For g_free. */
char *set_aside_text(const Project *project);

/* Functions come in the order of their hottest paths. `idle` lists more Subjects to include with no paths; or null. */
void report_write_json(FILE *stream, const Project *project, const HotPaths *hot, guint top, const GPtrArray *idle);
