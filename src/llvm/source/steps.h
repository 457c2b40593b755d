/* Finds a function's steps in its IR. */
#pragma once

#include "mapping/step_graph.h"
#include "llvm/ir/ir.h"
#include "llvm/source/variables.h"

static inline bool vertex_calls_pointer(const Vertex *vertex)
{
    return vertex->step.kind == STEP_CALL && is_real_call(vertex->anchor) &&
           !LLVMIsAConstant(LLVMGetCalledValue(vertex->anchor));
}

StepGraph *step_graph_read(LLVMValueRef function, const Marks *marks, const Flow *flow, const Variables *variables);
