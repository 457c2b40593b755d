/* The few paths of a function that have not run and are most worth a test. None of this lists all the paths. */
#pragma once

#include "analysis/coverage/function_facts.h"

typedef struct {
    Path path;
    const Path *nearest; /* The path that ran from the same start and differs least; or null. */
    guint flips;         /* The decisions that both make, with different outcomes. */
    guint new_statements, new_branches, new_pairs;
    Verdict verdict;
    bool is_last_resort; /* It may well be impossible, or it ends the program. */
    double worth;        /* What it gains beyond the paths before it, over how far it lies from `nearest`. */
} MissingPath;

/* An array of MissingPath, best first, without those that are known to be impossible. */
GArray *missing_paths(const FunctionFacts *facts, guint most);

/* An array of MissingPath that together take every outcome that counts and has not been taken. It is greedy.
 * Past the first `explained`, each has only its path. */
GArray *completing_paths(const FunctionFacts *facts, guint explained);

/* Any path that has not run, with only its `nearest` and `flips`. Clear its `path`. */
MissingPath missing_path_near(const FunctionProfile *profiled, PathId id);

/* The Choices of a missing path that its nearest does not make. */
GArray *missing_path_differences(const MissingPath *missing);

/* The step at which it first leaves its nearest, which it must have. */
const Step *missing_path_parting(const MissingPath *missing);
