/* Counts the targets of calls through pointers. Only builds that train an optimiser have this, so it is not quick. */
#include "overflow.h"
#include "thread.h"

void footpath_count_callee(const ProbeUnit *unit, uint64_t key, const void *address, const ProbeCallee *known)
{
    while (known->address && known->address != address)
        known++;
    if (own_slot())
        count_once(overflow_find(own_slot(), unit->id | OVERFLOW_PATH, key, known->id, false));
}
