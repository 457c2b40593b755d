/* What coverage has lost and gained since earlier data. */
#pragma once

#include "render/coverage_words.h"
#include "render/remarks.h"
#include "render/text/console.h"

/* Totals are compared unless `whole` is null. Neither list is longer than `most`. */
void baseline_print(const Console *console, const Baseline *baseline, const Coverage *whole, guint most);
