/* The instructions that a trace's placeholders become. */
#pragma once

#include "llvm/probes/placeholders.h"

/* The builder must be at `call`, which the caller then removes. `frame` is the machine function's cells, or null. */
void lower_token(const Ir *ir, LLVMValueRef call, Placeholder kind, LLVMValueRef frame);

/* Makes a direct function leave a mark on entry, unless it logs before anything can fault. Returns whether it did. */
bool mark_entry(const Ir *ir, LLVMValueRef function);

/* For PLACEHOLDER_IS_DEEP, where there are no frames. */
LLVMValueRef trace_is_deep(const Ir *ir);
