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

/* Lets the frames of its callers through a function without probes, in case it is inlined in them. */
void probes_pass_through(const Ir *ir, LLVMValueRef function);

/* If the call is to _exit or exec, tells the runtime that this is no death. */
void announce_ending(const Ir *ir, LLVMValueRef call);
