/*
 * An edge profile from few counters, after Knuth. Where all that enters a node leaves it, the counts on the chords of
 * a spanning tree settle those on the tree. Arcs are Edges in any order.
 */
#pragma once

#include "graph/graph.h"

/* Returns the rising indexes of the arcs that a spanning tree of the greatest weight leaves out. */
GArray *circulation_choose_chords(uint32_t node_count, const GArray *arcs, const uint64_t *weights);

/* `flows` is by arc, and holds those of the chords. Fills in the rest, modulo 2^64. */
void circulation_solve(uint32_t node_count, const GArray *arcs, const GArray *chords, uint64_t *flows);
