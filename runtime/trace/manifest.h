/* What the threads of a traced process share: its manifest file, and its room. Every function here needs the runtime's
 * lock. */
#pragma once

#include "abi/trace.h"

/* Returns the id of the manifest, which it writes on the first call; or 0 if nothing is being recorded. */
uint64_t manifest_open(void);

/* Gives the page a number, unless there is none left. Its unit must be registered. */
void manifest_add_page(TracePage *page);

/* For a flight recorder the bytes that each thread keeps, and otherwise 0. This one needs no lock. */
uint64_t manifest_bytes_kept(void);

/* Counts bytes that are about to be kept. If they would pass the limit, it stops the recording and returns false. */
bool manifest_spend(uint64_t bytes);

/* Stops the recording, and says why. */
void manifest_give_up(long error);

void manifest_set_ending(bool on_purpose);
void manifest_after_fork_in_child(void);
