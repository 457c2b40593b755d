/*
 * Which of a callee's paths one call takes. A profile has them summed over all its callers, but the arguments, the way
 * to the call and what the caller does with the result rule many out. The rest keep their proportions.
 */
#pragma once

#include "llvm/optimize/body.h"

typedef struct {
    /* Its nodes are the caller's, then the callee's, then the code after the call. */
    GArray *routes;
    double ruled_out; /* The share of the callee's usual paths, in the mean over the calls. */
} CallContext;

CallContext call_context_of(const Body *caller, LLVMValueRef call, const Body *callee);
