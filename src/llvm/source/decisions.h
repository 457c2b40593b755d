/* Gives decisions their text and their outcomes. */
#pragma once

#include "llvm/source/sketch.h"

/* Sets the function's decisions, and each step's index into them. `vertices` is by node. */
void decisions_describe(Function *function, Vertex *const *vertices, const Marks *marks);

/* Its outcomes are not set yet. */
Decision decision_new(const Mark *mark, uint32_t outcome_count);

/* `label` is the first mark where the outcome leads, or null. */
Outcome outcome_of(const Mark *decision, const Mark *label, uint32_t index, uint32_t count);

/* Gives the function an array of Decision, which it frees. */
void decisions_take(Function *function, GArray *decisions);
