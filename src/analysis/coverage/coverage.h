/* What have the tests not done? Each kind of coverage, by function, by file and in all. */
#pragma once

#include "analysis/coverage/kinds.h"

/* A function with more paths than this, or with cuts, is asked only for a basis of them. */
enum { MOST_PATHS_DEMANDED = 64 };

typedef struct {
    Ratio kinds[KIND_COUNT]; /* The total of paths is not here, but below. */
    mpz_t paths;             /* Without the impossible ones. */
    uint64_t impossible;
    uint64_t without_paths; /* Functions that have only an edge profile. */
    uint64_t without_mcdc;  /* Those, and those of format 1. */
    bool is_lower_bound;    /* Of the covered paths: some ran in pieces between cuts, or were not told apart. */
    bool mcdc_is_lower_bound;
    bool lacks_records; /* Every kind is a lower bound: some of it is from samples of branches. */
    double path_scores; /* The sum of its functions' scores. */
    uint64_t scored;    /* How many that is. */
} Totals;

/* Adds to the kinds that are counted by file. */
void totals_add_counts(Totals *totals, const FileCounts *file);

static inline bool totals_are_at_least(const Totals *totals, CoverageKind kind)
{
    return kind == KIND_PATHS  ? totals->is_lower_bound
           : kind == KIND_MCDC ? totals->mcdc_is_lower_bound
                               : !kind_needs_paths(kind) && totals->lacks_records;
}

/* How many functions the figures of this kind leave out, since their data lacks it. */
static inline uint64_t totals_left_out(const Totals *totals, CoverageKind kind)
{
    return kind == KIND_MCDC ? totals->without_mcdc : kind_needs_paths(kind) ? totals->without_paths : 0;
}

/* From 0 to 100, or NAN if there is nothing to measure. For paths it is the mean of the functions' scores. */
double totals_percent(const Totals *totals, CoverageKind kind);

struct FunctionCoverage {
    const FunctionProfile *profiled;
    GPtrArray *members; /* The FunctionProfiles that `profiled` is the sum of, and then it is owned; or null. */
    Totals totals;
    bool by_basis;
    Ratio score;           /* Paths that ran out of all; or, by basis, independent ones out of the most there can be. */
    GArray *missing;       /* Of MissingPath, best first. */
    GArray *completing;    /* Of MissingPath; null unless it is asked for. */
    GArray *missing_pairs; /* Of Pair. */
    GArray *dead;          /* Of DeadOutcome. */
};

typedef struct {
    const char *path;
    Totals totals;
    const FileCounts *counts; /* Null for a folder. */
} FileCoverage;

typedef struct {
    Totals totals;
    GArray *files;     /* Of FileCoverage, by path. */
    GArray *counts;    /* Of FileCounts, in the same order. */
    GArray *functions; /* Of FunctionCoverage, in the order of the functions. */
    uint64_t measured; /* How many functions the totals are of. */
    const Scope *scope;
    bool scores_by_verdicts;
} Coverage;

Coverage *coverage_new(const GPtrArray *functions, const Scope *scope, CoverageDetail detail);
void coverage_free(Coverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

/* The `missing` of one function, for a caller that does not need those of all at once. */
GArray *coverage_missing_paths(const Coverage *coverage, const FunctionProfile *profiled, guint most);

/* Or null. */
FileCoverage *coverage_of_file(const Coverage *coverage, const char *path);

/* Of FileCoverage, by path: each folder with all that is below it, from the one that holds every file. */
GArray *coverage_by_folder(const Coverage *coverage);
