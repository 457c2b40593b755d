/* Takes the token out of a counted loop that logs the same one at each turn, so that the loop can be vectorised. */
#pragma once

#include "llvm/ir.h"

/* Returns whether it changed anything. `analyses` is what hook_promote_counts was given. */
bool gather_repeats(const Ir *ir, LLVMValueRef function, void *analyses);
