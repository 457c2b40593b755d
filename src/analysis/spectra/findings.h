/* Groups differences that have one cause, within a function and along calls. */
#pragma once

#include "analysis/spectra/contrast.h"

/* Differences with one cause: what the user knows as a finding, or a consequence of one. */
typedef struct Finding {
    const Contrast *contrast;
    GPtrArray *novelties; /* Of Novelty: all that start at one decision. */
    bool has_changes;     /* It tells of its Contrast's. */
    double own_size;      /* How much has moved, either way. */
    double growth;        /* The second side's weight, less the first's. */
    double size;          /* One of those two, with that of its consequences. */
    struct Finding *cause;
    GPtrArray *consequences; /* Of Finding: all that follow from one that has no cause, largest first. */
} Finding;

/* Every Finding of these Contrasts, each with its cause. The array owns them. */
GPtrArray *findings_new(const GPtrArray *contrasts, const Criteria *criteria);

/* Those that have no cause, with their consequences filled in. */
GPtrArray *findings_in_order(const GPtrArray *all, bool by_growth);

/* Where to look, and on which side's source. */
PathEvent finding_event(const Finding *finding, int *side);
