/* A cheap choice of elements that has one in each of a family of sets. */
#pragma once

#include "graph/graph.h"

/*
 * `members` has an edge from each set to each of its elements, which `costs` prices. Returns the chosen NodeIds.
 * Greedy: it takes the element that hits the most sets for its cost, and in the end drops those that others cover.
 */
GArray *hitting_set(const Graph *members, const double *costs);
