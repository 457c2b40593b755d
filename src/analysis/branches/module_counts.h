/* What did this binary execute? A module's map, and the counts that the ranges give it. */
#pragma once

#include "analysis/branches/range_counter.h"
#include "analysis/coverage/coverage.h"

typedef struct {
    const CodeModule *module;
    Unit *unit; /* It has no files, and is not encoded. */
    Counts *counts;
    uint64_t inferred; /* Outcomes that no record holds, but that must have happened. */
    Ratio functions, lines, branches;
} ModuleCounts;

/* An array of ModuleCounts, for each module that is kept, can be read and has run. Only samples need inference. */
GArray *module_counts_of(const RangeCounter *counter, bool infers);

/* Sets its ratios, from a profile that has only its unit and counts. */
void module_counts_measure(ModuleCounts *counted, const Profile *profile);
