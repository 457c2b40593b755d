/* Where code goes that is to run on an edge. Each edge is split once at most. */
#pragma once

#include "mapping/source_graph.h"
#include "llvm/ir/ir.h"

/* The edges that have been given a place. Their BlockEdges must outlive it. */
typedef GHashTable Places;

Places *places_new(void);

/* These move the builder to the edge. The first returns the branch that now closes the loop. */
LLVMValueRef place_on_back_edge(Places *places, const Ir *ir, const BlockEdge *edge);

/* `edge` must leave a node that has several. */
void place_on_choice(Places *places, const Ir *ir, const SourceGraph *source, EdgeId edge);
