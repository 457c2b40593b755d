/* Finds a function's nano-patterns, in the IR as clang has made it. */
#pragma once

#include "mapping/source_graph.h"
#include "llvm/ir/ir.h"

Patterns patterns_of(LLVMValueRef function, const SourceGraph *source);
