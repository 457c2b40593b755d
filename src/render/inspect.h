/* What `inspect` has found. */
#pragma once

#include "analysis/inspection/approaches.h"
#include "render/moves.h"
#include "render/records.h"

typedef struct {
    const Approaches *approaches;
    const RecordTotals *totals;
    const Run *run; /* Or null. */
    bool in_full;
} InspectReport;

void inspection_print(const Page *page, const InspectReport *report, LineText *text);
Json *json_inspection(const InspectReport *report);
