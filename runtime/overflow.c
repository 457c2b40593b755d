#include "overflow.h"

#include "folder.h"

#include <errno.h>

enum { FIRST_OVERFLOW_BYTES = 8 << 10, MAX_PROBES = 24 };

static uint64_t table_bytes(uint32_t level)
{
    return (uint64_t)FIRST_OVERFLOW_BYTES << (2 * level);
}

static OverflowEntry *map_table(SlotFile *file, uint32_t level)
{
    OverflowEntry *table = reserve_addresses(table_bytes(level));
    if (table)
        slot_file_map(file, EXTENT_OVERFLOW, table_bytes(level), table, table_bytes(level));
    file->out_of_memory |= !table;
    return table;
}

void overflow_map(SlotFile *file)
{
    uint32_t level = 0;
    while (level + 1 < MAX_OVERFLOW_TABLES && slot_file_has(file, EXTENT_OVERFLOW, table_bytes(level + 1)))
        level++;
    file->slot->overflow_tables[level] = map_table(file, level);
    file->slot->overflow_level = level;
}

/* The full table stays where it is, with its counts: readers add all the tables up. */
static bool grow_past(Slot *slot, uint32_t level)
{
    if (slot->overflow_level > level)
        return true;
    if (level + 1 < MAX_OVERFLOW_TABLES) {
        SlotFile file;
        slot_file_open(&file, slot, 1);
        slot->overflow_tables[level + 1] = map_table(&file, level + 1);
        if (slot_file_close(&file)) {
            slot->overflow_level = level + 1;
            return true;
        }
    }
    folder_report(-ENOMEM);
    slot->header->losses |= LOSS_NO_ROOM;
    return false;
}

static uint64_t *find_in(OverflowEntry *table, uint64_t size, uint64_t tag, uint64_t first, uint64_t second)
{
    uint64_t hash = ((tag + first) * WIDE_MULTIPLIER + second) * WIDE_MULTIPLIER;
    hash = (hash ^ hash >> 32) * WIDE_MULTIPLIER >> 28;
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        OverflowEntry *entry = &table[(hash + probe) & (size - 1)];
        uint64_t seen = __atomic_load_n(&entry->tag, __ATOMIC_ACQUIRE);
        if (seen == tag && entry->first == first && entry->second == second)
            return &entry->count;
        if (!seen &&
            __atomic_compare_exchange_n(&entry->tag, &seen, OVERFLOW_BUSY, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            entry->first = first;
            entry->second = second;
            __atomic_store_n(&entry->tag, tag, __ATOMIC_RELEASE);
            return &entry->count;
        }
    }
    return NULL;
}

uint64_t *overflow_find(Slot *slot, uint64_t tag, uint64_t first, uint64_t second, bool locked)
{
    for (;;) {
        const uint32_t level = slot->overflow_level;
        uint64_t *count =
            find_in(slot->overflow_tables[level], table_bytes(level) / sizeof(OverflowEntry), tag, first, second);
        if (count)
            return count;
        if (!locked)
            runtime_lock();
        const bool grown = grow_past(slot, level);
        if (!locked)
            runtime_unlock();
        if (!grown)
            return NULL;
    }
}
