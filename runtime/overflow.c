#include "overflow.h"

#include "slot/blocks.h"
#include "system.h"

enum { FIRST_OVERFLOW_BYTES = 2 << 10, MAX_PROBES = 24 };

static uint64_t table_bytes(uint32_t level)
{
    return (uint64_t)FIRST_OVERFLOW_BYTES << (2 * level);
}

typedef struct {
    GrowingTable *table;
    BlockKind kind;
    uint32_t count; /* Of its tables, when the last was found full. */
} Growth;

/* The full table stays where it is, with its counts: readers add all the tables up. */
static void grow(void *argument)
{
    const Growth *growth = argument;
    GrowingTable *table = growth->table;
    if (table->count > growth->count || growth->count == MAX_OVERFLOW_TABLES)
        return;
    const Block block = blocks_take(growth->kind, 0, table_bytes(growth->count));
    if (!block.header)
        return;
    table->tables[growth->count] = (OverflowEntry *)(block.header + 1);
    table->count++;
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

uint64_t *table_find(GrowingTable *table, BlockKind kind, uint64_t tag, uint64_t first, uint64_t second, bool locked)
{
    for (;;) {
        Growth growth = {table, kind, table->count};
        const uint32_t level = growth.count - 1;
        uint64_t *count =
            growth.count ? find_in(table->tables[level], table_bytes(level) / sizeof(OverflowEntry), tag, first, second)
                         : NULL;
        if (count)
            return count;
        locked ? grow(&growth) : runtime_call_locked(grow, &growth);
        if (table->count == growth.count)
            return NULL;
    }
}
