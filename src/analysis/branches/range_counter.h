/* Counts the ranges in a stream of branch records. */
#pragma once

#include "analysis/branches/hot_runs.h"

typedef struct {
    RangeTable ranges;
    RunTree runs;
    GPtrArray *scratch;
} RangeCounter;

RangeCounter *range_counter_new(const CodeModules *modules);
void range_counter_free(RangeCounter *counter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RangeCounter, range_counter_free)

RecordSink range_counter_sink(RangeCounter *counter);

/* How many of the ranges in kept modules cannot have run as they were recorded. */
uint64_t range_counter_rejected(const RangeCounter *counter);
