/* Follows one way through blocks, perhaps of several functions, to see whether its branches can all go that way. */
#pragma once

#include "llvm/ir/ir.h"

/* It enters no block twice. What it finds only shapes weights, so no branch relies on it. */
typedef struct {
    GHashTable *values;      /* By value: an earlier one that it equals, or a constant. */
    GHashTable *expressions; /* By the GBytes of an operation and its operands: the first that had them. */
    GArray *comparisons;     /* Of Fact: those that its branches have settled. */
    unsigned writes;         /* Loads are equal only with no write between them. */
} BlockWalk;

BlockWalk block_walk_new(void);
void block_walk_clear(BlockWalk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BlockWalk, block_walk_clear)

/* For an argument, or the result of a call. */
void block_walk_equate(BlockWalk *walk, LLVMValueRef value, LLVMValueRef earlier);

/* Runs the instructions of one block from `first`, up to but not including `end`. */
void block_walk_run(BlockWalk *walk, LLVMValueRef first, LLVMValueRef end);

/* Runs from `first` to the end of its block, and goes on to a successor. Returns false if it cannot go there. */
bool block_walk_leave(BlockWalk *walk, LLVMValueRef first, LLVMBasicBlockRef successor);
