/* Makes one addition of several to the same counter, as when a small function is inlined twice in one expression. */
#pragma once

#include "llvm/ir/ir.h"

/* The last of them takes the whole amount. The others stay, with an amount of 0, since they still end their frames. */
void combine_counts(const Ir *ir, LLVMValueRef function);
