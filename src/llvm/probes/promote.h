/*
 * Keeps the counts of call-free counted loops in registers, and adds them to memory at the loop's exit. Such a loop
 * can then be vectorised. It is the one place where a fault or a kill can lose paths that were complete.
 */
#pragma once

#include "llvm/ir/ir.h"

#include <stdbool.h>

/* Leaves variables for mem2reg to promote. Returns whether any loop was changed. */
bool promote_counts(const Ir *ir, LLVMValueRef function, void *analyses);

/* Counts the turns in which `condition` holds at `at`. Returns the count at `exit`, and leaves the builder there. */
LLVMValueRef loop_counter(const Ir *ir, const CountedLoop *loop, LLVMValueRef at, LLVMValueRef condition,
                          LLVMValueRef exit);
