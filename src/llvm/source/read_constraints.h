/* Reads what a function's decisions and stores say about its values. */
#pragma once

#include "mapping/step_graph.h"
#include "llvm/source/variables.h"

void constraints_describe(Function *function, Vertex *const *vertices, const Variables *variables);
