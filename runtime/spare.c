#include "spare.h"

#include "recorder.h"
#include "system.h"

uint64_t threads_without_recorder[(sizeof(ProbeThread) + offsetof(ProbeThread, no_counters)) / sizeof(uint64_t)];

uint8_t *spare_counters(const ProbeUnit *unit)
{
    static uint8_t *counters;
    static uint64_t bytes;
    if (unit->counter_bytes <= bytes)
        return counters;
    /* The smaller block stays, since other units point at it. */
    bytes = unit->counter_bytes > 2 * bytes ? unit->counter_bytes : 2 * bytes;
    counters = map_private(NULL, bytes);
    if (!counters) {
        static const char message[] = "footpath: there is no memory for the program's counters\n";
        write_to_stderr(message, sizeof message - 1);
        SYSTEM(exit_group, 127);
    }
    return counters;
}

/* The loader need not align anything beyond a page. */
Cell *spare_cells(void)
{
    static char room[2 * CHUNK_OF_FRAMES_BYTES];
    return (Cell *)(room + -(uintptr_t)room % CHUNK_OF_FRAMES_BYTES + FIRST_CELL_OFFSET);
}

static uint32_t resolver_depth;

bool spare_is_resolving(void)
{
    return resolver_depth;
}

void spare_begin_resolving(void)
{
    resolver_depth++;
}

void spare_end_resolving(void)
{
    resolver_depth--;
}
