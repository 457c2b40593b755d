/* Probes can give a function shapes on which LLVM's code generator takes quadratic time, or worse. */
#pragma once

#include "llvm/ir/ir.h"

/* Breaks such shapes up. Each break is the end of a block, and no instruction in the machine code. */
void insert_breaks(const Ir *ir, LLVMValueRef function);
