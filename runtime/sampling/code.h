/* Looks addresses up in the modules' tables of code. */
#pragma once

#include "abi/code.h"
#include "modules.h"

/* Reads the table of each loaded module that has not been read. Needs the runtime's lock. */
void code_load_tables(void);

typedef struct {
    const LoadedModule *module; /* Null if the address is in none that has probes. */
    bool has_table;             /* Without one, any of the module's code may have probes. */
    uintptr_t start, end;       /* Of the machine function, or without a table of the module. */
    const CodeRecord *record;   /* Null in a function without probes, or without a table. */
} CodePlace;

CodePlace code_place_at(uintptr_t address);

/* Of a place that has a record. */
const CodeRun *code_run_at(const CodePlace *place, uintptr_t address);

/* Null for NO_SCOPE. */
const CodeScope *code_scope(const CodeRecord *record, unsigned index);
