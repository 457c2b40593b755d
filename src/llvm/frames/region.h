/* The blocks in which a function has its frame. Those that return without a call or a loop need none. */
#pragma once

#include "llvm/ir/ir.h"

/* Gives the ways that need no frame their own copy of the code that they share with others, where that is short. */
void region_separate_return(LLVMValueRef function);

typedef struct {
    GHashTable *blocks; /* A set, which is empty if the function needs no frame. No edge leads out of it. */
    GPtrArray *starts;  /* Those of them that are entered from outside, and from nowhere else. */
} FrameRegion;

/* It may add blocks. */
FrameRegion region_of(LLVMValueRef function, bool optimizing);
void region_clear(FrameRegion *region);
