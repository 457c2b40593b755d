/* Finds the outcomes of a function's decisions in a compiler's code. */
#pragma once

#include "mapping/code_reader.h"
#include "mapping/step_graph.h"

void decisions_describe(Function *function, Vertex *const *vertices, const CodeReader *code);
