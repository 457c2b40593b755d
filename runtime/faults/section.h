/* Finds a module's table of faults. Symbols for its bounds would keep GNU ld from collecting any function in it. */
#pragma once

#include "abi/probe.h"

typedef struct {
    const uint8_t *start, *end;
} FaultTable;

/* Reads the section headers of the file that holds `units`. Empty if it has none. Needs the runtime's lock. */
FaultTable fault_table_in(const char *path, const ProbeUnit *units);
