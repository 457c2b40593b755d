/* Gives decisions their text and their outcomes. */
#pragma once

#include "llvm/source/sketch.h"

/* Sets the function's decisions, and each step's index into them. `vertices` is by node. */
void decisions_describe(Function *function, Vertex *const *vertices, const Marks *marks);
