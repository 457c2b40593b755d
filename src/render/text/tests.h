/* The text of `footpath tests`. */
#pragma once

#include "analysis/selection/impact.h"
#include "render/text/console.h"

/* `claim` ends the sentence "3 of 8 tests …". `reasons` is an array of Reason, or null. */
void tests_print(const Console *console, const TestChoice *choice, const char *claim, const GArray *reasons,
                 guint most);
