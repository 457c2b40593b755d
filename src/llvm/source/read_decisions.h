/* Finds where a function's decisions lead. */
#pragma once

#include "mapping/marks.h"
#include "mapping/step_graph.h"

/* Sets the function's decisions, and each step's index into them. `vertices` is by node. */
void decisions_describe(Function *function, Vertex *const *vertices, const Marks *marks);
