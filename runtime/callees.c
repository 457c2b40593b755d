/* Counts the targets of calls through pointers. Only builds that train an optimiser have this, so it is not quick. */
#include "overflow.h"
#include "pool.h"

void footpath2_count_callee(const ProbeUnit *unit, uint64_t key, const void *address, const ProbeCallee *known)
{
    while (known->address && known->address != address)
        known++;
    if (pool_own_recorder())
        count_once(overflow_find(pool_own_recorder(), unit->id | OVERFLOW_PATH, key, known->id, false));
}
