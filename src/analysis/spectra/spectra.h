/* Which runs took each path, and how much. Runs of one label and command line are repeats of one experiment. */
#pragma once

#include "model/project/project.h"

typedef uint64_t RunSet; /* An array of these has a bit for each run. */

enum { RUNS_IN_WORD = 64 };

/* A path, and what the runs did on it. */
typedef struct {
    const FunctionProfile *profiled;
    const CountedPath *counted;
    RunSet *runs;
    double count, weight; /* In one run of each command: the sum of the means over its repeats. */
    double spread;        /* Of the weight: the sum of the ranges over repeats. */
} PathSpectrum;

typedef struct {
    GPtrArray *runs; /* Of Run; repeats are next to each other. */
    size_t words;    /* In a RunSet. */
    bool has_repeats;
    double weight;
    GHashTable *path_spectra; /* By FunctionProfile: an array of PathSpectrum, in the order of its `paths`. */
} Spectra;

/* Orders by label and command line, and so is zero for repeats. */
int run_compare_kinds(const Run *first, const Run *second);

/* The FunctionProfiles must hold the counts of these Runs, and both must outlive the result. */
Spectra *spectra_new(const Project *project, const GPtrArray *functions, const GPtrArray *runs, Metric by);
void spectra_free(Spectra *spectra);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spectra, spectra_free)

static inline PathSpectrum *spectra_paths(const Spectra *spectra, const FunctionProfile *profiled)
{
    return g_hash_table_lookup(spectra->path_spectra, profiled);
}

/* Whether the set has every repeat of some command. */
bool spectra_is_steady(const Spectra *spectra, const RunSet *runs);

bool run_set_has(const RunSet *set, size_t run);
void run_set_add(RunSet *set, size_t run);
void run_set_join(RunSet *set, const RunSet *other, size_t words);
