/* Finds a function's nano-patterns, in the IR as clang has made it. */
#pragma once

#include "llvm/source/source_graph.h"

Patterns patterns_of(LLVMValueRef function, const SourceGraph *source);
