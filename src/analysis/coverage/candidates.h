/* Finds demanded paths that have not run, by walking a function's graph. */
#pragma once

#include "analysis/coverage/function_facts.h"

typedef struct {
    PathId id;
    const Path *neighbour; /* A path that ran and is one flip away, if that is how it was found. */
    double worth;          /* An upper bound. */
    bool is_doubtful;
} Candidate;

/*
 * An array of Candidate. In a small function it has all that may be possible. In a large one it has those known to be
 * feasible, those one flip away from a path that ran, and one from each of its first starts; a few thousand at most.
 */
GArray *candidates_of(const FunctionFacts *facts);

/* The same path, or one that leaves it only where it would contradict itself. */
PathId consistent_path_near(const FunctionFacts *facts, PathId id);
