/* Writes the records of src/abi/faults.h. */
#pragma once

#include "gcc/shim/machine.h"

#include <glib.h>

/* Each returns the bytes that follow a record's addresses, or null if there is nothing to show. */
GBytes *fault_record_of_instruction(uint64_t unit, const MachineInstruction *instruction);
GBytes *fault_record_of_function(uint64_t unit);
