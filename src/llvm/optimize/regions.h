/* The small stretches of code between a branch and its join that could run whichever way it goes. */
#pragma once

#include "llvm/optimize/body.h"

enum { MOST_REGION_BLOCKS = 8 };

typedef struct {
    NodeId head, join;
    NodeId blocks[MOST_REGION_BLOCKS]; /* Those between, in order. */
    unsigned count;
    unsigned price;
    unsigned guarded;     /* The loads and stores that must be sent elsewhere when their block would not have run. */
    const char *obstacle; /* Why they cannot all run; or null. */
} BranchRegion;

/* Whether it could do harm if it ran when its block would not have. */
bool needs_guard(LLVMValueRef instruction);

/* Returns false unless the block has a two-way branch whose arms soon meet, and have no other way in. */
bool region_find(const Body *body, NodeId head, BranchRegion *region);

/* The same, for one so small that LLVM makes selects of it unaided, as long as its arms still meet. */
bool region_find_selects(const Body *body, NodeId head, BranchRegion *region);

/* Whether a branch's condition comes from data that changes each time, and not from counters, flags or settings. */
bool branch_follows_data(const Body *body, NodeId node);

/* How often a two-way branch goes against what the path so far suggests. */
double branch_surprises(const Body *body, NodeId node);
