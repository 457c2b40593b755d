/* Finds demanded paths that have not run, by walking a function's graph. */
#pragma once

#include "analysis/coverage/missing.h"

typedef struct {
    PathId id;
    const Path *neighbour; /* A path that ran and is one flip away, if that is how it was found. */
    double worth;          /* An upper bound. */
} Candidate;

/* An array of Candidate: all of them in a small function, and at most a few thousand in a large one. */
GArray *candidates_of(const Survey *survey);

/* Finds a demanded path with the most `wanted` edges, and otherwise the fewest untaken ones. False if none has any. */
bool richest_path(const Survey *survey, const bool *wanted, PathId *id);
