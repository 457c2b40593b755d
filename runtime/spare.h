/* Where probes write when there can be no recorder. Threads share it, and nobody reads it. */
#pragma once

#include "abi/probe.h"

#include <stdbool.h>

/* Returns room for a unit's counters. Needs the runtime's lock. Ends the program if there is none. */
uint8_t *spare_counters(const ProbeUnit *unit);

/* The first cell of a chunk. */
Cell *spare_cells(void);

/* Whether an ifunc resolver is running before the program has started, when no folder can be found yet. */
bool spare_is_resolving(void);

/* These nest. */
void spare_begin_resolving(void);
void spare_end_resolving(void);
