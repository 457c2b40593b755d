/* A thread's table of everything that has no counter of its own. */
#pragma once

#include "arch/arch.h"
#include "recorder.h"

/*
 * Returns the count of a key, adding the key if it is new, or null if the table cannot grow. A signal handler may
 * interrupt this and call it too. `locked` says whether the caller holds the runtime's lock, which growing needs.
 */
uint64_t *table_find(GrowingTable *table, BlockKind kind, uint64_t tag, uint64_t first, uint64_t second, bool locked);

static inline uint64_t *overflow_find(ThreadRecorder *recorder, uint64_t tag, uint64_t first, uint64_t second,
                                      bool locked)
{
    return table_find(&recorder->overflow, BLOCK_OVERFLOW, tag, first, second, locked);
}

/* A signal handler cannot lose the increment. `count` may be null. */
static inline void count_once(uint64_t *count)
{
    if (count)
        arch_increment(count);
}
