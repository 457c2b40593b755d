/* Lays a function's profile, which is in its source's terms, over its blocks. */
#pragma once

#include "mapping/source_graph.h"
#include "model/project/project.h"
#include "llvm/optimize/body.h"

/* A path becomes one route. What is known only edge by edge becomes a route for each edge. */
void body_take_profile(Body *body, const SourceGraph *source, const FunctionProfile *profiled);
