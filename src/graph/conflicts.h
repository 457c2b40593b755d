/* Turns a clash into a conflict set: the edges of two ways through a grammar that log the same. */
#pragma once

#include "graph/grammar.h"

typedef struct ConflictFinder ConflictFinder;

/* `costs` is by edge. Where a way has a choice it takes the dearest edge, which is the least likely to be probed. */
ConflictFinder *conflict_finder_new(const Grammar *grammar, const double *costs);
void conflict_finder_free(ConflictFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConflictFinder, conflict_finder_free)

typedef struct {
    /*
     * EdgeIds without a token, of which one must get one: those of both ways until they meet, and the entries of the
     * procedures that only one of them passes through. If a way goes round in a circle, they are that circle's.
     */
    const GArray *edges;
    /* An edge that has the clashing token, if the other way may have got it from another; otherwise NO_EDGE. */
    EdgeId namesake;
} Conflict;

/* The grammar must be solved. The result holds until the next call. */
Conflict conflict_of(ConflictFinder *finder, const Clash *clash);
