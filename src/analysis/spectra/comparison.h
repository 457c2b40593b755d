/* What did these runs do that those did not, or do more? */
#pragma once

#include "analysis/spectra/findings.h"

typedef struct {
    Criteria criteria;
    GPtrArray *contrasts;          /* Of the functions that differ, in the order of their findings. */
    GPtrArray *findings;           /* Those with no cause: first where one side alone went, and then what both did. */
    GPtrArray *strangers[2];       /* The FunctionProfiles that ran on one side, and that the other's program lacks. */
    guint only[2], changed, noise; /* Of paths. */
    GPtrArray *all_findings;
} Comparison;

/* Both are arrays of FunctionProfile. With absolute criteria, findings come by their growth alone. */
Comparison *comparison_new(const GPtrArray *first, const GPtrArray *second, Criteria criteria);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Whether there is a finding, or code ran that only one side has. */
bool comparison_differs(const Comparison *comparison);
