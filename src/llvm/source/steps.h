/* Shows a function's instructions to the mapping. */
#pragma once

#include "mapping/read_steps.h"
#include "llvm/ir/ir.h"
#include "llvm/source/variables.h"

static inline bool vertex_calls_pointer(const Vertex *vertex)
{
    return vertex->step.kind == STEP_CALL && is_real_call(vertex->anchor) &&
           !LLVMIsAConstant(LLVMGetCalledValue(vertex->anchor));
}

/* Each memcpy and memset whose size is not a constant, in order. Those of -ftrivial-auto-var-init are left out. */
GPtrArray *sized_calls_in(LLVMValueRef function);

CodeReader code_reader_of(LLVMValueRef function, const Marks *marks, const Variables *variables);
