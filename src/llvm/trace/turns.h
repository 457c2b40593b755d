/*
 * Keeps what a counted loop without calls logs in a register. If each turn logs the same token, the turns are counted
 * and the loop can be vectorised. Otherwise a turn is a few bits, which need no branches, and are logged a word at a
 * time.
 */
#pragma once

#include "model/map/trace_plan.h"
#include "llvm/ir/ir.h"

/* Adds to the plan's patterns. Returns whether it changed anything. `analyses` is what hook_promote_counts was given.
 */
bool gather_turns(const Ir *ir, LLVMValueRef function, void *analyses, TracePlan *plan);
