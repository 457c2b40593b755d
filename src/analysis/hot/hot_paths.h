/* Which paths do the work? A path's work is its count times its cost. */
#pragma once

#include "model/project.h"

typedef struct {
    const Subject *subject;
    const CountedPath *counted;
    long double work; /* Exact up to 2^64. */
} HotPath;

enum { SHARE_COUNT = 3 };
extern const unsigned hot_percents[SHARE_COUNT];

typedef struct {
    GArray *ranked; /* Of HotPath: every path that ran, most work first. */
    long double work;
    guint paths_for_share[SHARE_COUNT]; /* The fewest paths that make each of hot_percents. */
    guint whole_paths;                  /* Those of `ranked` that are among the potential paths, and no prefixes. */
    guint functions, functions_run;
    mpz_t potential_paths; /* Of the functions that ran. */
} HotPaths;

HotPaths *hot_paths_new(const GPtrArray *subjects);
void hot_paths_free(HotPaths *hot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HotPaths, hot_paths_free)

static inline double hot_share(const HotPaths *hot, long double work)
{
    return hot->work > 0 ? (double)(work / hot->work) : 0;
}
