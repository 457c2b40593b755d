/* A greedy choice of few paths that take all of some edges. */
#pragma once

#include "graph/numbering.h"

/*
 * An array of PathId. Each path has the most `wanted` edges that none before it has, and otherwise the fewest edges
 * without `edge_counts`. Both are by edge.
 */
GArray *completion_of(const Numbering *numbering, const bool *wanted, const uint64_t *edge_counts);
