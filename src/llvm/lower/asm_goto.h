#pragma once

#include "llvm/ir/ir.h"

/*
 * LLVM's register allocator for -O0 saves an output of `asm goto` at the start of each block that it jumps to. If it
 * comes to that block afterwards, it may put a load of the value before the save; whether it does depends on what else
 * the block holds, probes included. So those blocks are moved to where it takes them first.
 */
void order_asm_goto_targets(LLVMValueRef function);
