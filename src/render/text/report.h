/* Hot paths, for people. */
#pragma once

#include "analysis/hot/hot_paths.h"
#include "render/text/console.h"

/* Lists the first `top` paths, each with at most `most_decisions` lines. */
void report_print(const Console *console, const Project *project, const HotPaths *hot, guint top, guint most_decisions);

/* Which functions' counts were left out because they have been edited since. For g_free. */
char *set_aside_text(const Project *project);
