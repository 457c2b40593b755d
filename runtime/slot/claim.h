/* Finds the process a slot. Every function here needs the runtime's lock. */
#pragma once

#include <stdbool.h>

/* Takes a slot that no process holds, or makes one, and opens its windows. Returns its locked descriptor, or an error.
 */
long claim_slot(void);

/*
 * Before fork. A child tries only a few slots, from where the last of its family stopped, or each of N workers would
 * try all those of the others.
 */
void claim_before_fork(void);
bool claim_has_forked(void);
