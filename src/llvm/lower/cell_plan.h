/* Which stores keep a machine frame's cells up to date. A cell that is known to hold the right value gets none. */
#pragma once

#include "llvm/probes/placeholders.h"

typedef struct {
    unsigned cell;    /* From the first cell after the frame's CELL_UNIT. */
    Level level;      /* A `cell` of 0 empties it. */
    bool empty_first; /* A wide level is two stores, between which the cell must not name some other sum. */
} CellStore;

typedef struct {
    unsigned cell_count; /* 0 if the function needs no frame. */
    bool is_leaf;        /* It makes no call. */
    GHashTable *stores;  /* By instruction: an array of the CellStores that go before it, in order. */
} CellPlan;

CellPlan cell_plan_of(LLVMValueRef function);
void cell_plan_clear(CellPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CellPlan, cell_plan_clear)

bool level_is_wide(Level level);

/* These build the values of a level's cells. Only a wide one has the second. */
LLVMValueRef level_site_cell(const Ir *ir, Level level);
LLVMValueRef level_sum_cell(const Ir *ir, Level level);

/* The number of cells that these levels take. */
unsigned cells_of_levels(const GArray *levels);

/* Whether the frame is popped just before this instruction. */
bool leaves_frame(LLVMValueRef instruction);
