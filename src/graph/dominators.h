/* Dominator trees, by the iterative method of Cooper, Harvey and Kennedy. */
#pragma once

#include "graph/graph.h"

typedef struct {
    NodeId *parent; /* The immediate dominator. The root is its own, and a node that it does not reach has NO_NODE. */
    uint32_t *rank; /* Postorder numbers: a node ranks below its dominators. */
} Dominators;

Dominators *dominators_new(const Graph *graph, NodeId root);
void dominators_free(Dominators *dominators);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dominators, dominators_free)

/* The nearest node that dominates both. Either is ignored if it is NO_NODE or was not reached. */
NodeId dominators_meet(const Dominators *dominators, NodeId first, NodeId second);
