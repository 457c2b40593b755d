/* Two sets of runs side by side, for people. */
#pragma once

#include "analysis/spectra/comparison.h"
#include "render/text/console.h"

typedef struct {
    const Comparison *comparison;
    const char *names[2];
    Metric by;
} Diff;

/* No list is longer than `most`. */
void diff_print(const Console *console, const Diff *diff, guint most);

/* These are for g_free. "4 paths ran only in A, …" */
char *diff_summary(const Diff *diff);

/* "1,000× → 9,000×, 2.0% → 15.5% of the work" */
char *change_text(const Diff *diff, const Change *change);
