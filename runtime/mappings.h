/* Which addresses are of the data folder's files. Someone may cut such a file short, or its disk may fail a store. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These need the runtime's lock. `filler` is the byte that probes may safely find all over it. */
void mappings_note(void *address, size_t bytes, uint8_t filler);
/* It takes a mapping, several, or the end of one. */
void mappings_unmap(void *address, size_t bytes);
/* For one that a forked child does not inherit. */
void mappings_forget(const void *address, size_t bytes);

/* For the handler of SIGBUS. Puts private memory there, and returns whether the address was one of those. */
bool mappings_mend(const void *address);
