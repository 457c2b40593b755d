/* Two sets of runs side by side, for people and as JSON. */
#pragma once

#include "analysis/spectra/comparison.h"
#include "model/settings.h"
#include "render/events.h"

typedef struct {
    const Comparison *comparison;
    const char *names[2];
    Metric by;
} Diff;

/* No list is longer than `most`. */
void diff_print(const Page *page, const Diff *diff, guint most);
void diff_write_json(FILE *stream, const Diff *diff);

/* All but the list of functions. `page` is the Project that the page shows, or null if this is not for one. */
Json *json_diff_overview(const Diff *diff, guint most, const Project *page);

/* These are for g_free. "4 paths ran only in A, …" */
char *diff_summary(const Diff *diff);

/* "1,000× → 9,000×, 2.0% → 15.5% of the work" */
char *change_text(const Diff *diff, const Change *change);
