/* A table from pairs of words to words, for lookups that are made hundreds of millions of times. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t first, second;
    uint64_t value;
} PairEntry;

/* All zeros is an empty table. Entries whose `first` is 0 are free. */
typedef struct {
    PairEntry *entries;
    size_t capacity, count;
} PairTable;

/* Returns the new entry's value, which is 0. */
uint64_t *pair_table_add(PairTable *table, uint64_t first, uint64_t second);

static inline size_t pair_table_first_index(const PairTable *table, uint64_t first, uint64_t second)
{
    const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
    return ((first ^ second * multiplier) * multiplier >> 32) & (table->capacity - 1);
}

/* The value of a key, or null. */
static inline uint64_t *pair_table_find(const PairTable *table, uint64_t first, uint64_t second)
{
    size_t index = pair_table_first_index(table, first, second);
    for (; table->capacity && table->entries[index].first; index = (index + 1) & (table->capacity - 1))
        if (table->entries[index].first == first && table->entries[index].second == second)
            return &table->entries[index].value;
    return NULL;
}

/* The same, and the key is added if it is new. `first` must not be 0. The address holds until the next call. */
static inline uint64_t *pair_table_at(PairTable *table, uint64_t first, uint64_t second)
{
    uint64_t *value = pair_table_find(table, first, second);
    return value ? value : pair_table_add(table, first, second);
}

void pair_table_clear(PairTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PairTable, pair_table_clear)
