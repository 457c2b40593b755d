#include "base/pair_table.h"

enum { FIRST_CAPACITY = 64 };

static PairEntry *place(PairTable *table, PairEntry entry)
{
    size_t index = pair_table_first_index(table, entry.first, entry.second);
    while (table->entries[index].first)
        index = (index + 1) & (table->capacity - 1);
    table->entries[index] = entry;
    return &table->entries[index];
}

uint64_t *pair_table_add(PairTable *table, uint64_t first, uint64_t second)
{
    if (++table->count > table->capacity / 2) {
        g_auto(PairTable) old = *table;
        table->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
        table->entries = g_new0(PairEntry, table->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].first)
                place(table, old.entries[i]);
    }
    return &place(table, (PairEntry){first, second, 0})->value;
}

void pair_table_clear(PairTable *table)
{
    g_free(table->entries);
    *table = (PairTable){0};
}
