/* Entry counts for the inline functions of system headers, which have no profile but often run in hot code. */
#pragma once

#include "llvm/optimize/body.h"

/* Those of the module's functions that are no key of `graphs`, but have a body. */
GPtrArray *functions_without_paths(LLVMModuleRef module, GHashTable *graphs);

/* Each gets the calls that its callers' weights, or LLVM's guesses, give it, if that makes it hot. */
void estimate_entries(LLVMModuleRef module, const GPtrArray *functions, Thresholds thresholds);
