/* A `const` or `pure` function with probes has effects after all, and the optimiser must not drop its calls. */
#pragma once

#include "llvm/ir/ir.h"

/* Corrects the attributes of functions and calls. `probed` has the module's own functions with probes as its keys. */
void probes_admit_effects(LLVMModuleRef module, GHashTable *probed);
