/* Finds a slot its file. Every function here needs the runtime's lock. */
#pragma once

#include "slot.h"

/* Takes a slot file that no process holds, or makes one, and maps its header. Returns false if out of memory. */
bool slot_claim_file(Slot *slot, const SlotOwner *process);

/*
 * Before fork, and in the child. A child looks for free files again, though its parent found none. It tries only a few,
 * from where the last of its family stopped, or each of N workers would try all those of the others.
 */
void slot_claim_before_fork(void);
void slot_claim_in_child(void);
