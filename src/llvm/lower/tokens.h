/* The instructions that a trace's placeholders become. */
#pragma once

#include "llvm/probes/placeholders.h"

/*
 * The builder must be at `call`, which the caller then removes. `cursor` is from cursors_give, and `frame` is the
 * machine function's cells or null.
 */
void lower_token(const Ir *ir, LLVMValueRef call, Placeholder kind, LLVMValueRef cursor, LLVMValueRef frame);

/* For PLACEHOLDER_IS_DEEP, where there are no frames. */
LLVMValueRef trace_is_deep(const Ir *ir);
