/* How traced functions meet the rest of the program: entries from outside, and control that does not come straight
 * back. */
#pragma once

#include "llvm/trace/bodies.h"

/* Gives each call out of the unit what must surround it, besides its token. */
void guard_calls(const Ir *ir, const Body *body);

/* Logs where an exception runs the function's cleanups, and what they call. Adds to the plan's names. */
void log_cleanups(const Ir *ir, const Body *body, TracePlan *plan);

/*
 * Makes direct calls reach a version of their callee that says nothing of its entry and return, and everything else one
 * that does. The bodies' instructions are not valid afterwards.
 */
void separate_entries(const Ir *ir, const GArray *bodies);

bool function_is_direct(LLVMValueRef function);

/* The mark for a direct function's entry; or 0. */
uint8_t function_entry_mark(LLVMValueRef function);
