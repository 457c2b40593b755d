/* Inlines hot calls ahead of LLVM where the caller bears on the callee's paths, so that each copy has its own. */
#pragma once

#include "llvm/optimize/body.h"

/* `bodies` has, by function, those that may be transformed. Work and calls move from the callees to the caller. */
void inline_in_context(Body *caller, GHashTable *bodies, void *analyses);
