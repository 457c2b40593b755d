/* Encodes what follows the addresses in a record of the table of faults. */
#pragma once

#include "abi/faults.h"

#include <glib.h>

GByteArray *fault_record_begin(uint32_t tag, unsigned frame_cells);
void fault_record_step(GByteArray *record, FaultStep step, unsigned index, uint64_t argument);
void fault_record_number(GByteArray *record, uint64_t number);

/* The two steps for a wide site whose path is a constant. */
void fault_record_wide_path(GByteArray *record, uint64_t cell, uint64_t path);

GBytes *fault_record_end(GByteArray *record);
