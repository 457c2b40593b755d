/* How much a trace holds, and how few probes it took. */
#pragma once

#include "model/trace/events.h"

typedef struct {
    uint64_t threads;
    uint64_t events[EVENT_KIND_COUNT];
} TraceTotals;

/* A sink that adds calls, returns and decisions to `totals`. */
TraceSink totals_sink(TraceTotals *totals);

/*
 * Edges are those between basic blocks, where a block also ends at a call, with one for each entry and return. A branch
 * edge is one of several out of a block.
 */
typedef struct {
    uint64_t branch_edges, probed_branch_edges;
    uint64_t edges, probed_edges;
} ProbeCounts;

/* Adds a unit, if it logs edges. */
void count_probes(ProbeCounts *probes, const Unit *unit);
