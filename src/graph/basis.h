/* The span of a set of paths, each taken as a vector with a 1 for each of its edges: McCabe's basis paths. */
#pragma once

#include "graph/graph.h"

typedef struct Basis Basis;

/* `kept` says, by edge, which part of a path graph to use. Each kept edge must lie on a whole path of kept edges. */
Basis *basis_new(const Graph *graph, const bool *kept);
void basis_free(Basis *basis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Basis, basis_free)

/* `edges` holds the EdgeIds of a whole path of kept edges. */
void basis_add(Basis *basis, const GArray *edges);

/* How many of the paths added are independent, and how many could be. */
uint32_t basis_rank(const Basis *basis);
uint32_t basis_dimension(const Basis *basis);
