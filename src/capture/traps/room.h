/* Finds each jump a landing, and room for the jump to its stub. */
#pragma once

#include "capture/traps/sites.h"

/* `uses` has a byte for each of the text's, which starts as 0. */
void room_note_instruction(const TrapPlan *plan, uint8_t *uses, const Instruction *instruction);

/* The plan's sites must be in order. It also lays out their stubs. */
void room_find(TrapPlan *plan, uint8_t *uses);
