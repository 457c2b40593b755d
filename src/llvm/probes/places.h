/* Where code goes that is to run on an edge. Each edge is split once at most. */
#pragma once

#include "llvm/source/source_graph.h"

/* The edges that have been given a place. Their IrEdges must outlive it. */
typedef GHashTable Places;

Places *places_new(void);

/* These move the builder to the edge. The first returns the branch that now closes the loop. */
LLVMValueRef place_on_back_edge(Places *places, const Ir *ir, const IrEdge *edge);

/* `edge` must leave a node that has several. */
void place_on_choice(Places *places, const Ir *ir, const SourceGraph *source, EdgeId edge);
