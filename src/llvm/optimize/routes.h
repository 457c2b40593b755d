/* Lays a function's profile, which is in its source's terms, over its blocks. */
#pragma once

#include "model/guide.h"
#include "llvm/optimize/body.h"
#include "llvm/source/source_graph.h"

/* A path becomes one route. What is known only edge by edge becomes a route for each edge. */
void body_take_profile(Body *body, const SourceGraph *source, const Subject *subject);
