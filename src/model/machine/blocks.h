/* A routine's control-flow graph. A call ends a block too, and so does a system call. */
#pragma once

#include "graph/dominators.h"
#include "model/machine/code.h"

typedef struct {
    const Routine *routine;
    uint32_t count;
    uint32_t *first; /* Block b is the instructions [first[b], first[b + 1]). */
    NodeId *of;      /* By instruction. */
    /*
     * The blocks, then `exit`, then `root`. A conditional jump's first edge is the taken one. The root's first edge
     * goes to the entry, and its others to each other way in. Padding has no edges.
     */
    Graph *graph;
    NodeId exit, root;
} Blocks;

/* The routine must have an instruction at its address, and outlive the result. */
Blocks *blocks_new(const Routine *routine);
void blocks_free(Blocks *blocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blocks, blocks_free)

static inline uint32_t blocks_last(const Blocks *blocks, NodeId block)
{
    return blocks->first[block + 1] - 1;
}

/* By node, for g_free: the one edge by which it can be reached for the first time, or NO_EDGE. */
EdgeId *blocks_only_ways_in(const Blocks *blocks, const Dominators *dominators);

/* The edge by which a block goes on at an address, or NO_EDGE. */
EdgeId blocks_edge_to(const Blocks *blocks, NodeId block, uint64_t address);
