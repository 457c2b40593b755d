/* A hash of all that a function's verdicts rest on: itself, and the callees and constants that it reaches. */
#pragma once

#include "llvm/ir/ir.h"

/* Sets the `context` of each Function. `graphs` has the SourceGraph of each function that has one. */
void contexts_set(LLVMModuleRef module, GHashTable *graphs);
