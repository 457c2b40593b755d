/* Where a function without a frame looks up its counters: as seldom as it can, and not at all on ways that count
 * nothing. */
#pragma once

#include "llvm/ir/ir.h"

/* Maps each of these instructions to a block that dominates it. */
GHashTable *lookup_sites_of(LLVMValueRef function, const GPtrArray *instructions);
