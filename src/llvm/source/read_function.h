/* From a function's IR to its map. */
#pragma once

#include "mapping/source_graph.h"
#include "llvm/ir/ir.h"

/* Returns null for a function that the front end did not mark. */
SourceGraph *source_graph_read(const Ir *ir, LLVMValueRef function, bool optimizing);

/* Frees it, and removes its marks from the IR. */
void source_graph_discard(SourceGraph *source);
