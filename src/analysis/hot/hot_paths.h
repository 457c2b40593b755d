/* Which paths do the work? A path's work is its count times its cost. It may be weighed by a Metric instead. */
#pragma once

#include "model/map/metrics.h"
#include "model/project/project.h"

/* Exact up to 2^64. */
long double path_weight(const CountedPath *counted, Metric by);

typedef struct {
    const FunctionProfile *profiled;
    const CountedPath *counted;
    long double weight;
} HotPath;

enum { SHARE_COUNT = 3 };
extern const unsigned hot_percents[SHARE_COUNT];

typedef struct {
    GArray *ranked; /* Of HotPath: every path that ran, heaviest first. */
    Metric by;
    double samples; /* That the weight rests on; 0 unless it was sampled. */
    long double weight, work;
    uint64_t count, estimated, cold;    /* Of paths: all that ran, and two parts of that. */
    guint paths_for_share[SHARE_COUNT]; /* The fewest paths that make each of hot_percents. */
    guint whole_paths;                  /* Those of `ranked` that are among the potential paths, and no prefixes. */
    guint functions, functions_run;
    mpz_t potential_paths; /* Of the functions that ran. */
} HotPaths;

HotPaths *hot_paths_new(const GPtrArray *functions, Metric by);
void hot_paths_free(HotPaths *hot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HotPaths, hot_paths_free)

/* Half the width of the 95% interval of a sampled path's share. */
double hot_margin(const HotPaths *hot, const CountedPath *counted);

static inline double hot_share(const HotPaths *hot, long double weight)
{
    return hot->weight > 0 ? (double)(weight / hot->weight) : 0;
}
