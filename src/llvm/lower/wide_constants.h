/*
 * A function with very many cuts adds the same 64-bit constants to its path sum over and over. LLVM would keep each in
 * a register from one use to the next, and then take cubic time to undo that.
 */
#pragma once

#include "llvm/ir/ir.h"

/* In such a function, has each of them loaded where it is used. */
void pin_wide_constants(const Ir *ir, LLVMValueRef function);
