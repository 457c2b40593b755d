/* This process as a tenant of a slot. Every function here needs the runtime's lock. */
#pragma once

#include "abi/slots.h"

/* In private memory until the process has moved in, or if it cannot. */
extern Tenant *tenant;

/* Whether it has stayed in its parent's slot. */
extern bool tenancy_is_shared;

/*
 * Moves into a slot. `settle` gets each chunk in which a process that ended on purpose has left frames.
 * A forked child that cannot open the folder stays in its parent's slot, and takes the blocks of a sibling that is
 * gone.
 */
void tenancy_begin(void (*settle)(Cell *cells, size_t count));

/* As the process exits. Probes may still run. */
void tenancy_end(void);

/* Makes room for the threads and children that start once the folder is out of reach. */
void tenancy_prepare_for_sandbox(void);

/* Also maps some of it, for a sandbox that will not let that be done later. */
void tenancy_map_for_sandbox(void);
