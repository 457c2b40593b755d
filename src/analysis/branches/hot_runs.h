/* The hot paths that stacks of branches hold: each goes from one call, return or loop turn to the next. */
#pragma once

#include "model/machine/fall_through.h"
#include "model/machine/records.h"

/* A tree of all that have begun. */
typedef struct {
    PairTable children;
    GArray *nodes;
    GArray *work; /* Of double, by module: the instructions that the stacks stand for. */
} RunTree;

RunTree run_tree_new(void);
void run_tree_clear(RunTree *tree);

/* `ranges` has one for each of the stack's records. */
void run_tree_add(RunTree *tree, const BranchStack *stack, const FallThroughRange *const *ranges);

typedef struct {
    GPtrArray *ranges; /* In order, and all in one routine. */
    uint64_t seen;
    double share; /* Of the instructions run in the modules that are kept; an estimate. */
} HotRun;

/* An array of HotRun, hottest first. */
GArray *run_tree_hottest(const RunTree *tree, const CodeModules *modules, guint most);

/* An array of Move. */
GArray *hot_run_moves(const HotRun *run);

const Routine *hot_run_routine(const HotRun *run);
