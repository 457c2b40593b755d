/* The few paths of a function that have not run and are most worth a test. None of this lists all the paths. */
#pragma once

#include "analysis/coverage/def_use.h"
#include "analysis/coverage/demand.h"

/* What is known of one function's coverage. */
typedef struct {
    const Subject *subject;
    const Scope *scope;
    const Traffic *traffic;
    const Demand *demand;
    DefUse *def_use;
    bool is_small; /* It has few enough paths to go through them all. */
} Survey;

typedef struct {
    Path path;
    const Path *nearest; /* The path that ran from the same start and differs least; or null. */
    guint flips;         /* The decisions that both make, with different outcomes. */
    guint new_statements, new_branches, new_pairs;
    double worth; /* What it gains beyond the paths before it, over how far it lies from `nearest`. */
} MissingPath;

/* An array of MissingPath, best first. In a large function they are one flip away from a path that ran. */
GArray *missing_paths(const Survey *survey, guint most);

/* An array of MissingPath that together take every outcome that is demanded and has not been taken. It is greedy. */
GArray *completing_paths(const Survey *survey);

/* The Choices of a missing path that its nearest does not make. */
GArray *missing_path_differences(const MissingPath *missing);
