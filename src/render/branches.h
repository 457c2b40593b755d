/* What `branches` says of one recording. */
#pragma once

#include "analysis/branches/module_counts.h"
#include "render/moves.h"
#include "render/records.h"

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

void branches_print(const Page *page, const BranchReport *report, LineText *text);
Json *json_branches(const BranchReport *report);
