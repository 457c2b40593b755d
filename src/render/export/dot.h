/* A function's graph in Graphviz's language, with counts on the edges. */
#pragma once

#include "model/project/edge_counts.h"
#include "render/function_source.h"

/* Past this, Graphviz is slow and the picture useless, so only the path and the branches off it are drawn. */
enum { MOST_BOXES = 400 };

/* `shown` may be null. Returns null if even the path alone is too large, or there is none to draw. */
char *dot_of_function(const Function *function, const EdgeCounts *edge_counts, const Path *shown,
                      const FunctionSource *source);
