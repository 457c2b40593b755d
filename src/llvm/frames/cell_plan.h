/* Which stores keep a machine frame's cells up to date. A cell that is known to hold the right value gets none. */
#pragma once

#include "llvm/frames/fault_records.h"

typedef struct {
    unsigned cell;    /* From the first cell after the frame's CELL_UNIT. */
    FrameState state; /* A `cell` of 0 empties it. */
    bool empty_first; /* A wide state is two stores, between which the cell must not name some other sum. */
} CellStore;

/* What goes before one instruction. */
typedef struct {
    GArray *stores;   /* Of CellStore, in order. */
    FaultPlan *fault; /* Or null. */
} CellWork;

typedef struct {
    unsigned cell_count; /* 0 if the function needs no frame. */
    bool is_leaf;        /* It makes no call. */
    GHashTable *work;    /* CellWork by instruction. */
} CellPlan;

/* The function has its frame in the set of blocks `region`. `faults` may be null. */
CellPlan cell_plan_of(LLVMValueRef function, GHashTable *region, const FaultSites *faults);
void cell_plan_clear(CellPlan *plan);

/* These build the values of a state's cells. Only a wide one has the second. */
LLVMValueRef site_cell(const Ir *ir, FrameState state);
LLVMValueRef sum_cell(const Ir *ir, FrameState state);

/* The number of cells that these states take. */
unsigned cells_of_states(const GArray *states);

/* Whether the frame is popped just before this instruction. */
bool leaves_frame(LLVMValueRef instruction);
