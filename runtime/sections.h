/* Finds a module's tables by its section headers. Symbols for their bounds would keep GNU ld from collecting any
 * function. */
#pragma once

#include "abi/probe.h"

typedef struct {
    const uint8_t *start, *end;
} SectionBytes;

typedef struct {
    uintptr_t bias; /* From an address as it was linked to where it is. */
    SectionBytes faults;
    SectionBytes code; /* A copy, which is never freed. */
} ModuleTables;

/* Reads the file that holds `units`. What it lacks is empty. Needs the runtime's lock. */
ModuleTables module_tables_in(const char *path, const ProbeUnit *units, bool wants_code);
