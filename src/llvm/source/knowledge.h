/*
 * What the way into a block says about the branches ahead. clang routes `a && b` through a phi, and jumps out of a
 * scope through a variable. A branch on either is settled by the path that led to it, and is no decision.
 */
#pragma once

#include "mapping/blocks.h"
#include "llvm/ir/ir.h"

/* What is worth knowing in one function. Facts that no branch ahead needs are dropped, so that paths meet again. */
typedef struct Tracker Tracker;

Tracker *tracker_new(LLVMValueRef function);
void tracker_free(Tracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracker, tracker_free)

/* From what is known on entry to `edge.from`, what is known on entry to `edge.to`. */
Knowledge knowledge_across(const Tracker *tracker, Knowledge known, BlockEdge edge);

/* The block that `block` must go to, given what is known on entry to it; or null. */
LLVMBasicBlockRef knowledge_successor(const Tracker *tracker, Knowledge known, LLVMBasicBlockRef block);
