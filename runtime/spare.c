#include "spare.h"

#include "abi/files.h"
#include "modules.h"
#include "system.h"

ProbeThread spare_thread;
static Cell spare_frame[FRAME_SLACK_BYTES / sizeof(Cell)];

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

/* While a resolver runs, the units that it calls borrow entries from the end of the spare thread. */
enum { MAX_BORROWERS = 1024 };
static struct {
    uint32_t depth;
    uint32_t borrower_count;
    ProbeUnit *borrowers[MAX_BORROWERS];
} resolving;

void spare_enter(ProbeUnit *unit)
{
    if (!unit->entry_offset && resolving.borrower_count < MAX_BORROWERS) {
        unit->entry_offset = offsetof(ProbeThread, entries[MAX_UNITS - 1 - resolving.borrower_count]);
        resolving.borrowers[resolving.borrower_count++] = unit;
    }
    ProbeEntry *entry = &spare_thread.entries[unit_index(unit)];
    if (!entry->limit) {
        runtime_lock();
        entry->counters = spare_counters(unit);
        entry->limit = spare_frame + 1;
        runtime_unlock();
    }
    spare_thread.top = spare_frame;
}

bool spare_is_resolving(void)
{
    return resolving.depth;
}

void spare_begin_resolving(void)
{
    resolving.depth++;
}

void spare_end_resolving(void)
{
    resolving.depth--;
    while (!resolving.depth && resolving.borrower_count) {
        ProbeUnit *unit = resolving.borrowers[--resolving.borrower_count];
        spare_thread.entries[unit_index(unit)].limit = NULL;
        unit->entry_offset = 0;
    }
}
