/* What `inspect` has found. */
#pragma once

#include "analysis/inspection/approaches.h"
#include "render/text/moves.h"

typedef struct {
    const Approaches *approaches;
    const RecordTotals *totals;
    const Run *run; /* Or null. */
    bool in_full;
} InspectReport;

void inspection_print(const Console *console, const InspectReport *report, LineText *text);
