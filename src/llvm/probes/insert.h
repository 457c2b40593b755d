/* Gives a function placeholders, and arithmetic on its path sum. */
#pragma once

#include "llvm/probes/placeholders.h"
#include "llvm/probes/places.h"

/* A `const` or `pure` function with probes has effects after all. `probed` has the module's own as its keys. */
void probes_admit_effects(LLVMModuleRef module, GHashTable *probed);

/*
 * The function's layout must be set. `obvious_loops` has ObviousLoops. Without `optimizing`, every statement is a site,
 * so a fault is placed exactly.
 */
void probes_insert(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const GArray *obvious_loops,
                   Places *places, bool optimizing);

/* For a function without probes: it tells of its endings, and lets through the frames of callers that inline it. */
void probes_pass_through(const Ir *ir, LLVMValueRef function);

/* If the call is to _exit or exec, tells the runtime that this is no death. */
void announce_ending(const Ir *ir, LLVMValueRef call);
