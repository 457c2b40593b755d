/* What `branches` says of one recording. */
#pragma once

#include "model/machine/records.h"
#include "render/text/moves.h"

typedef struct {
    const RecordTotals *totals;
    const CodeModules *modules;
    const GArray *counted; /* Of ModuleCounts. */
    const GArray *hottest; /* Of HotRun. */
    const Run *run;        /* Or null. */
    const char *folder;
    uint64_t rejected;
    bool is_partial;
} BranchReport;

void branches_print(const Console *console, const BranchReport *report, LineText *text);
