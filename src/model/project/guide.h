/* Recorded data, as a later build asks about it. */
#pragma once

#include "model/project/edge_counts.h"

typedef struct Guide Guide;

/* Takes the profile. */
Guide *guide_new(Profile *profile);
void guide_free(Guide *guide);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guide, guide_free)

/* How many paths ran in all. */
uint64_t guide_total(const Guide *guide);

/* The instructions that they ran, as a report counts work. */
double guide_work(const Guide *guide);

/* What is known of a function. */
typedef struct {
    const FunctionProfile *profiled;
    EdgeCounts edge_counts;
    uint64_t paths;        /* That began in it. */
    uint64_t direct_calls; /* That it got by name, from code with probes whose paths nearly all finish. */
    double work;
} GuideRecord;

/* All of them, in the project's order. The array does not own them. */
GPtrArray *guide_records(const Guide *guide);

/* The record of the same code, in whatever folder it was built; or null. */
const GuideRecord *guide_find(const Guide *guide, const Function *function);

/* Whether the most travelled path from the function's entry leads, through those of its callees, to itself. */
bool guide_finds_recursion(const Guide *guide, const GuideRecord *record);

/* Whether it matches nothing, though its name or its file is known. Other code was in no program that ran. */
bool guide_has_changed(const Guide *guide, const Function *function);
