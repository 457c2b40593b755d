/*
 * What the way into a block says about the branches ahead. GCC routes the value of `a && b` through one variable, and
 * jumps out of a scope through another. A branch on either is settled by the path that led to it, and is no decision.
 */
#pragma once

#include "mapping/blocks.h"

/* The set of the current function's variables of the first kind that some branch depends on. */
GHashTable *tracked_variables(void);

/* As in BlockGraph, whose context is that set. */
Knowledge known_across_way(const void *tracked, Knowledge at_start, BlockEdge edge);
CompilerBlock settled_way(const void *tracked, Knowledge at_start, CompilerBlock block);
