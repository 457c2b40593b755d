/* The edges mode: counters on the chords of a spanning tree, and neither a path sum nor a frame. */
#pragma once

#include "llvm/probes/places.h"

/* The function's layout must be set. */
void edges_insert(const Ir *ir, LLVMValueRef function, const SourceGraph *source, Places *places);
