/* Where to look up a value that some instructions use and others spoil, so that it is done least often. */
#pragma once

#include "llvm/ir/ir.h"

/* An instruction that does both uses it first. */
enum { USES_VALUE = 1, SPOILS_VALUE = 2, SETS_VALUE = 4 };

typedef unsigned LookupRole(LLVMValueRef instruction, const void *context);

/*
 * Returns the instructions before which to look it up. The function's entry spoils it. Unless `optimizing`, no block
 * relies on another's lookup.
 */
GPtrArray *place_lookups(LLVMValueRef function, LookupRole *role, const void *context, bool optimizing);
