/*
 * Ranges, checked against the code. Only taken branches are recorded, but between two of them control ran straight, so
 * each conditional jump on the way fell through.
 */
#pragma once

#include "base/pair_table.h"
#include "model/machine/branch_record.h"
#include "model/machine/modules.h"

typedef struct {
    uint32_t id;
    const CodeModule *module;
    const Routine *routine; /* Null if it says nothing of any routine that is kept. */
    uint32_t first, last;   /* The instructions that ran. */
    bool has_start;         /* It began at `first`. Otherwise only `last` is known to have run. */
    bool is_finished;       /* Control went on from `last`: to `to`, or out of the module if that is 0. */
    uint64_t to;
    bool is_rejected; /* What was recorded cannot have run like that. The branch alone may still stand. */
    bool is_echo;     /* It is only the record before it, which some processors give twice. */
    uint64_t times;   /* For the table's user. */
} FallThroughRange;

typedef struct {
    const CodeModules *modules;
    PairTable ids;
    GPtrArray *ranges; /* Of FallThroughRange, by id. The first stands for all that are in no module. */
} RangeTable;

RangeTable range_table_of(const CodeModules *modules);
void range_table_clear(RangeTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RangeTable, range_table_clear)

/* Never null. Each different range is checked once. */
FallThroughRange *range_table_find(RangeTable *table, RangeRecord record);

/* Whether its last instruction is a branch that was taken. */
bool range_jumps(const FallThroughRange *range);
