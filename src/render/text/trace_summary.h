/* `footpath trace --summary`. */
#pragma once

#include "analysis/trace/summary.h"
#include "render/text/console.h"

typedef struct {
    TraceTotals totals;
    ProbeCounts probes;
    uint64_t bytes; /* Of all the folder's traces; 0 if only some are summed up. */
} TraceSummary;

void trace_summary_print(const Console *console, const TraceSummary *summary);
