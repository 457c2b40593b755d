/* Reads the table of faults; see abi/faults.h. */
#pragma once

#include "abi/faults.h"
#include "abi/probe.h"

typedef struct {
    uint64_t unit;
    const uint8_t *numbers; /* Null if no table has the instruction. */
} FaultRecord;

/* It takes no lock. */
FaultRecord fault_record_at(uintptr_t instruction);

uint64_t fault_next_number(const uint8_t **numbers);
