/* Reads what a function does to memory, by the names of its globals and fields, for the squash predictor. */
#pragma once

#include "mapping/source_graph.h"
#include "llvm/ir/ir.h"

/* Sets them in the source's function. */
void effects_describe(LLVMValueRef function, const SourceGraph *source);
