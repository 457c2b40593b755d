/* A compiler's blocks and values, which this folder only compares, and hands back. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef void *CompilerBlock;
typedef void *CompilerValue;

typedef struct {
    CompilerBlock from, to;
} BlockEdge;

guint block_edge_hash(const void *edge);
gboolean block_edge_equal(const void *left, const void *right);

/* What the way into a block says about the branches ahead. */
typedef struct {
    CompilerValue destination; /* The constant in the cleanup slot, or null. */
    CompilerValue phi;         /* A phi whose value is known, or null. */
    uint64_t phi_value;
} Knowledge;

/* A function as its compiler has it. */
typedef struct {
    GPtrArray *roots;      /* The entry block, and then each that begins a catch handler. */
    GHashTable *decisions; /* Sets of blocks: those that end in one of the user's decisions, */
    GHashTable *with_cuts; /* those in which a path must end, */
    GHashTable *visible;   /* and all that hold something of the user's, so that no branch around them is skipped. */
    const void *context;
    bool (*returns)(const void *context, CompilerBlock block);
    /* The BlockEdges that leave a block when nothing throws, one for each target. A switch has its default last. */
    GArray *(*ways_out)(CompilerBlock block);
    /* The block that it must go to, given what is known on entry to it; or null. */
    CompilerBlock (*settled_successor)(const void *context, Knowledge known, CompilerBlock block);
    /* From what is known on entry to `edge.from`, what is known on entry to `edge.to`. */
    Knowledge (*known_across)(const void *context, Knowledge known, BlockEdge edge);
} BlockGraph;
