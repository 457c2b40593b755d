/* Finds a function's steps in a compiler's code. */
#pragma once

#include "mapping/code_reader.h"
#include "mapping/flow.h"
#include "mapping/step_graph.h"

StepGraph *step_graph_read(const CodeReader *code, const Flow *flow);
