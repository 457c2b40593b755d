/* LLVM's LiveRangeShrink numbers the rest of a block anew after each piece of assembly, which takes quadratic time. */
#pragma once

#include "llvm/ir.h"

/* Ends a block after every few hundred such pieces. The machine code gains no instruction. */
void break_long_blocks(const Ir *ir, LLVMValueRef function);
