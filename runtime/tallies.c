#include "tallies.h"

#include "folder.h"

#include <errno.h>

enum { FIRST_TALLY_BYTES = 8 << 10, MAX_PROBES = 24 };

static uint64_t table_bytes(uint32_t level)
{
    return (uint64_t)FIRST_TALLY_BYTES << (2 * level);
}

static Tally *map_table(SlotFile *file, uint32_t level)
{
    Tally *table = reserve_addresses(table_bytes(level));
    if (table)
        slot_file_map(file, EXTENT_TALLIES, table_bytes(level), table, table_bytes(level));
    file->out_of_memory |= !table;
    return table;
}

void tallies_map(SlotFile *file)
{
    uint32_t level = 0;
    while (level + 1 < MAX_TALLY_TABLES && slot_file_has(file, EXTENT_TALLIES, table_bytes(level + 1)))
        level++;
    file->slot->tallies[level] = map_table(file, level);
    file->slot->tally_level = level;
}

/* The full table stays where it is, with its counts: readers add all the tables up. */
static bool grow_past(Slot *slot, uint32_t level)
{
    if (slot->tally_level > level)
        return true;
    if (level + 1 < MAX_TALLY_TABLES) {
        SlotFile file;
        slot_file_open(&file, slot, 1);
        slot->tallies[level + 1] = map_table(&file, level + 1);
        if (slot_file_close(&file)) {
            slot->tally_level = level + 1;
            return true;
        }
    }
    folder_report(-ENOMEM);
    slot->header->losses |= LOSS_NO_ROOM;
    return false;
}

static uint64_t *find_in(Tally *table, uint64_t size, uint64_t tag, uint64_t first, uint64_t second)
{
    uint64_t hash = ((tag + first) * WIDE_MULTIPLIER + second) * WIDE_MULTIPLIER;
    hash = (hash ^ hash >> 32) * WIDE_MULTIPLIER >> 28;
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        Tally *tally = &table[(hash + probe) & (size - 1)];
        uint64_t seen = __atomic_load_n(&tally->tag, __ATOMIC_ACQUIRE);
        if (seen == tag && tally->first == first && tally->second == second)
            return &tally->count;
        if (!seen &&
            __atomic_compare_exchange_n(&tally->tag, &seen, TALLY_BUSY, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            tally->first = first;
            tally->second = second;
            __atomic_store_n(&tally->tag, tag, __ATOMIC_RELEASE);
            return &tally->count;
        }
    }
    return NULL;
}

uint64_t *tally_find(Slot *slot, uint64_t tag, uint64_t first, uint64_t second, bool locked)
{
    for (;;) {
        const uint32_t level = slot->tally_level;
        uint64_t *count = find_in(slot->tallies[level], table_bytes(level) / sizeof(Tally), tag, first, second);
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
