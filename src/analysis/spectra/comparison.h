/* What did these runs do that those did not, or do more? */
#pragma once

#include "analysis/spectra/contrast.h"

/* Differences with one cause. */
typedef struct Story {
    const Contrast *contrast;
    GPtrArray *novelties; /* Of Novelty: all that start at one decision. */
    bool has_changes;     /* It tells of its Contrast's. */
    double own_size;      /* How much has moved, either way. */
    double growth;        /* The second side's weight, less the first's. */
    double size;          /* One of those two, with that of its consequences. */
    struct Story *cause;
    GPtrArray *consequences; /* Of Story: all that follow from one that has no cause, largest first. */
} Story;

typedef struct {
    Criteria criteria;
    GPtrArray *contrasts;          /* Of the functions that differ, in the order of their stories. */
    GPtrArray *stories;            /* Those with no cause: first where one side alone went, and then what both did. */
    GPtrArray *strangers[2];       /* The Subjects that ran on one side, and that the other's program lacks. */
    guint matched;                 /* Functions that ran on either side, and that both have. */
    guint only[2], changed, noise; /* Of paths. */
    GPtrArray *all_stories;
} Comparison;

/* Both are arrays of Subject. With absolute criteria, stories come by their growth alone. */
Comparison *comparison_new(const GPtrArray *first, const GPtrArray *second, Criteria criteria);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Where to look, and on which side's source. */
Event story_event(const Story *story, int *side);
