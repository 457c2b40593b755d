#include "mapping/fault_record.h"

#include "abi/cells.h"

void fault_record_number(GByteArray *record, uint64_t number)
{
    for (bool goes_on = true; goes_on; number >>= 7) {
        goes_on = number >> 7;
        g_byte_array_append(record, &(guint8){(guint8)((number & 0x7f) | (goes_on ? 0x80 : 0))}, 1);
    }
}

void fault_record_step(GByteArray *record, FaultStep step, unsigned index, uint64_t argument)
{
    fault_record_number(record, step + index * FAULT_STEP_KINDS);
    fault_record_number(record, argument);
}

void fault_record_wide_path(GByteArray *record, uint64_t cell, uint64_t path)
{
    fault_record_step(record, FAULT_CELL, 0, cell + (path >> CELL_PAYLOAD_BITS << CELL_KIND_BITS));
    fault_record_step(record, FAULT_CELL, 0, path << CELL_KIND_BITS | CELL_SUM);
}

GByteArray *fault_record_begin(uint32_t tag, unsigned frame_cells)
{
    GByteArray *record =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)&(uint32_t){GUINT32_TO_LE(tag)}, sizeof tag);
    fault_record_number(record, frame_cells);
    return record;
}

GBytes *fault_record_end(GByteArray *record)
{
    fault_record_number(record, FAULT_END);
    return g_byte_array_free_to_bytes(record);
}
