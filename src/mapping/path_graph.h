/* Completes a Function from a step graph, whether that was made from its IR or from its outline. */
#pragma once

#include "mapping/marks.h"
#include "mapping/step_graph.h"

/* Sets its graph, steps and numbering, with cuts if it has too many paths. Returns the vertices by node, for g_free. */
Vertex **function_set_graph(Function *function, StepGraph *draft);

/* Sets its place, fingerprint and key, given its symbol and its graph. `mark` opens it, or is its first. */
void function_set_identity(Function *function, const Mark *mark);
