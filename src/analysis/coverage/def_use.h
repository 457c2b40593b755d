/*
 * Definition-use pairs of a function's variables, and which of them its paths have covered.
 *
 * Paths do not say what came before them. A value that is carried into a path, over a back edge or a cut, belongs to a
 * definition only if no other can reach there. Otherwise the start of the path stands in for them all.
 */
#pragma once

#include "model/project/project.h"

typedef struct {
    const Access *definition; /* Null if the value is carried in. */
    NodeId start;             /* Where it is carried in. */
    const Access *use;
    bool covered;
} Pair;

typedef struct DefUse DefUse;

DefUse *def_use_new(const FunctionProfile *profiled);
void def_use_free(DefUse *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DefUse, def_use_free)

typedef void PairVisitor(const Pair *pair, void *context);

/* Visits once each pair that some path of `edges`, which is by edge, would cover. There may be quadratically many. */
void def_use_visit(DefUse *analysis, const bool *edges, PairVisitor *visit, void *context);

/* How many pairs a path would cover that none has. */
guint def_use_gain(DefUse *analysis, const Path *path);
