/* --footpath-mode=optimize: gives LLVM the profile, and transforms the hot functions along their paths. */
#pragma once

#include "model/project/guide.h"
#include "llvm/ir/ir.h"

/* `graphs` has a SourceGraph by function, and is left empty. `analyses` is null if nothing is being optimised. */
void optimize_module(const Ir *ir, GHashTable *graphs, const Guide *guide, void *analyses);
