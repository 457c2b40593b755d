/* Counts the targets and sizes of calls. Only builds that train an optimiser have this, so it is not quick. */
#include "overflow.h"
#include "pool.h"

static void count_target(const ProbeUnit *unit, uint64_t key, uint64_t target)
{
    ThreadRecorder *recorder = pool_own_recorder();
    if (recorder)
        count_once(overflow_find(recorder, unit->id | OVERFLOW_PATH, key, target, false));
}

void footpath2_count_callee(const ProbeUnit *unit, uint64_t key, const void *address, const ProbeCallee *known)
{
    while (known->address && known->address != address)
        known++;
    count_target(unit, key, known->id);
}

/* It tells apart only the sizes for which LLVM will make a version. */
void footpath2_count_size(const ProbeUnit *unit, uint64_t key, uint64_t index, uint64_t size)
{
    const bool is_kept = size <= 8 || (size < ANY_OTHER_SIZE && !(size & (size - 1)));
    count_target(unit, key, index << SIZE_BITS | (is_kept ? size : ANY_OTHER_SIZE));
}
