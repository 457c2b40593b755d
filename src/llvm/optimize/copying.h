/* Weighs an unfolding of a body, and copies blocks to match if it pays. */
#pragma once

#include "graph/unfolding.h"
#include "llvm/optimize/body.h"

/* Whether an edge may be pointed at a copy, and runs often enough for that beside a block that runs `runs` times. */
bool may_lead_to_copy(const Body *body, EdgeId edge, double runs);

typedef struct {
    Technique technique;
    LLVMValueRef at;    /* Where the remark goes. */
    const char *solved; /* How it begins. */
    bool is_threading;  /* LLVM does the same unaided, if the copy is small and within one turn of any loop. */
} Proposal;

/* Leaves only the versions that lead to a saving. Returns that, in units of price. */
double unfolding_settle(const Body *body, Unfolding *unfolding);

/* Whether a settled unfolding pays, and fits the budget. Makes the remark. */
bool unfolding_is_accepted(const Body *body, Unfolding *unfolding, Proposal proposal);

/* A version with only one way left loses its branch. The unfolding can then only be cleared. */
void unfolding_apply(Body *body, Unfolding *unfolding, Technique technique);
