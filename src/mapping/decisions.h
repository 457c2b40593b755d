/* Gives decisions their text and their outcomes. */
#pragma once

#include "mapping/marks.h"

/* Its outcomes are not set yet. */
Decision decision_new(const Mark *mark, uint32_t outcome_count);

/* `label` is the first mark where the outcome leads, or null. */
Outcome outcome_of(const Mark *decision, const Mark *label, uint32_t index, uint32_t count);

/* Gives the function an array of Decision, which it frees. `constants` is as in Marks, or null. */
void decisions_take(Function *function, GArray *decisions, const GArray *constants);
