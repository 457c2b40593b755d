/* Which runs took each path, and how much. Runs of one label and command line are repeats of one experiment. */
#pragma once

#include "model/project.h"

typedef uint64_t RunSet; /* An array of these has a bit for each run. */

/* A path, and what the runs did on it. */
typedef struct {
    const Subject *subject;
    const CountedPath *counted;
    RunSet *runs;
    double count, weight; /* In one run of each command: the sum of the means over its repeats. */
    double spread;        /* Of the weight: the sum of the ranges over repeats. */
} Trail;

typedef struct {
    GPtrArray *runs; /* Of Run; repeats are next to each other. */
    size_t words;    /* In a RunSet. */
    bool has_repeats;
    double weight;
    GHashTable *trails; /* By Subject: an array of Trails, in the order of its `paths`. */
} Spectra;

/* Orders by label and command line, and so is zero for repeats. */
int run_compare_kinds(const Run *first, const Run *second);

/* The Subjects must hold the counts of these Runs, and both must outlive the result. */
Spectra *spectra_new(const GPtrArray *subjects, const GPtrArray *runs, Metric by);
void spectra_free(Spectra *spectra);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spectra, spectra_free)

static inline Trail *spectra_trails(const Spectra *spectra, const Subject *subject)
{
    return g_hash_table_lookup(spectra->trails, subject);
}

/* Whether the set has every repeat of some command. */
bool spectra_is_steady(const Spectra *spectra, const RunSet *runs);

void run_set_add(RunSet *set, size_t run);
void run_set_join(RunSet *set, const RunSet *other, size_t words);
