/* Brings a thread's frames up to the instruction that has faulted, as if the function had made a call there. */
#pragma once

#include "abi/cells.h"
#include "abi/faults.h"

/* What it takes to undo that, since the program's own handler may mend the fault and return. */
typedef struct {
    Cell *own;   /* The cells of the function's own frame, which have been emptied; or null. */
    Cell *shown; /* The frame that stands in for it; or null. */
    size_t own_count, shown_count;
    Cell saved[MAX_FAULT_CELLS];
} FaultScene;

/* `context` is what the signal handler was given; with null, nothing is shown. */
void scene_show(FaultScene *scene, const void *context);
void scene_undo(const FaultScene *scene);
