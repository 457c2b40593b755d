/* Counts the legs in a stream of branch records. */
#pragma once

#include "analysis/branches/hot_runs.h"

typedef struct {
    LegTable legs;
    RunTree runs;
    GPtrArray *scratch;
} BranchTally;

BranchTally *branch_tally_new(const CodeModules *modules);
void branch_tally_free(BranchTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BranchTally, branch_tally_free)

RecordSink branch_tally_sink(BranchTally *tally);

/* How many of the legs in kept modules cannot have run as they were recorded. */
uint64_t branch_tally_rejected(const BranchTally *tally);
