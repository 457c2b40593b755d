/* Gives a function placeholders, and arithmetic on its path sum. */
#pragma once

#include "llvm/probes/places.h"

/*
 * The function's layout must be set. `obvious_loops` has ObviousLoops. Without `optimizing`, every statement is a site,
 * so a fault is placed exactly.
 */
void probes_insert(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const GArray *obvious_loops,
                   Places *places, bool optimizing);

/* For a function without probes: it tells of its endings, and lets through the frames of callers that inline it. */
void probes_pass_through(const Ir *ir, LLVMValueRef function);
