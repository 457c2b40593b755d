#include "spare.h"

#include "abi/files.h"
#include "modules.h"
#include "system.h"
#include "trace/stream.h"

#include <asm/prctl.h>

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
    bool borrowed_storage;
} resolving;

void spare_enter(ProbeUnit *unit)
{
    if (!unit->entry_offset && resolving.borrower_count < MAX_BORROWERS) {
        unit->entry_offset = offsetof(ProbeThread, entries[SURPLUS_UNIT - resolving.borrower_count]);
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

/* The distance from the thread pointer down to footpath_thread. */
static long word_offset(void)
{
    long offset = 0;
    __asm__("movq footpath_thread@gottpoff(%%rip), %0" : "=r"(offset));
    return offset;
}

static ProbeThread *swap_word(ProbeThread *value)
{
    __asm__ volatile("xchgq %0, %%fs:(%1)" : "+r"(value) : "r"(word_offset()) : "memory");
    return value;
}

/* A static program has no thread pointer yet. A dynamic one has, but its storage is still blank. */
void footpath_resolver_begin(void)
{
    uint64_t thread_pointer = 0;
    SYSTEM(arch_prctl, ARCH_GET_FS, &thread_pointer);
    if (!thread_pointer) {
        uint8_t *block = map_private(NULL, (size_t)-word_offset() + 2 * (size_t)PAGE_BYTES);
        /* The thread pointer's first word points at itself. */
        if (block)
            *(uint8_t **)(block + PAGE_BYTES - word_offset()) = block + PAGE_BYTES - word_offset();
        resolving.borrowed_storage = block && !SYSTEM(arch_prctl, ARCH_SET_FS, block + PAGE_BYTES - word_offset());
    }
    ProbeThread *before = swap_word(&spare_thread);
    if (!before)
        stream_reset_for_resolver();
    if (!before || resolving.depth)
        resolving.depth++;
    else
        swap_word(before);
}

void footpath_resolver_end(void)
{
    if (!resolving.depth)
        return;
    resolving.depth--;
    if (resolving.depth)
        return;
    while (resolving.borrower_count) {
        ProbeUnit *unit = resolving.borrowers[--resolving.borrower_count];
        spare_thread.entries[unit_index(unit)].limit = NULL;
        unit->entry_offset = 0;
    }
    swap_word(NULL);
    if (resolving.borrowed_storage)
        SYSTEM(arch_prctl, ARCH_SET_FS, 0);
    resolving.borrowed_storage = false;
}

bool spare_is_resolving(void)
{
    return resolving.depth;
}
