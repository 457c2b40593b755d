/* The instructions that a trace's placeholders become. */
#pragma once

#include "llvm/emit/placeholders.h"
#include "llvm/frames/writer.h"

/* The builder must be at `call`, which the caller then removes. `cursor` is from cursors_give. */
void lower_token(const Ir *ir, LLVMValueRef call, Placeholder kind, LLVMValueRef cursor, const FrameWriter *frames);

/* For PLACEHOLDER_IS_DEEP, where there are no frames. */
LLVMValueRef trace_is_deep(const Ir *ir);
