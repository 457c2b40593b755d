/* How often each step and edge of a function ran. */
#pragma once

#include "model/project/project.h"

typedef struct {
    uint64_t *steps; /* By node. */
    uint64_t *edges;
} EdgeCounts;

EdgeCounts edge_counts_of(const FunctionProfile *profiled);
/* The same from tidy counts, such as one run's. Both arrays are null if those have nothing of the function. */
EdgeCounts edge_counts_in(const Counts *counts, const Function *function);

void edge_counts_clear(EdgeCounts *edge_counts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EdgeCounts, edge_counts_clear)
