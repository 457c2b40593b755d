/* Completes a Function from a sketch, whether that was drawn from its IR or from its outline. */
#pragma once

#include "llvm/source/sketch.h"

/* Sets its graph, steps and numbering, with cuts if it has too many paths. Returns the vertices by node, for g_free. */
Vertex **function_set_graph(Function *function, Sketch *sketch);

/* Sets its place, fingerprint and key, given its symbol and its graph. `mark` opens it, or is its first. */
void function_set_identity(Function *function, const Mark *mark);
