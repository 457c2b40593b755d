/* What is known of one function's coverage. */
#pragma once

#include "analysis/coverage/def_use.h"
#include "analysis/coverage/demand.h"
#include "analysis/feasibility/feasibility.h"

typedef struct {
    guint most_missing;       /* Paths, and pairs, for each function. */
    guint most_completing;    /* If it is not 0 they are all found, and so many of each function's are explained. */
    bool scores_by_verdicts;  /* Impossible paths leave the scores, and not only the totals. */
    bool sums_instantiations; /* Each definition is listed once. The totals stay those of all functions. */
    bool lists_functions;     /* Otherwise only those that were never called get their lines, branches and MC/DC. */
} CoverageDetail;

typedef struct {
    const FunctionProfile *profiled;
    const Scope *scope;
    const EdgeCounts *edge_counts;
    const Demand *demand;
    DefUse *def_use;
    const Feasibility *feasibility;
    bool is_small; /* It has few enough paths to go through them all. */
    CoverageDetail detail;
} FunctionFacts;
