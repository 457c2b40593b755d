/* What probes call, and the hooks that follow the life of threads and of the process. */
#include "filters.h"
#include "folder.h"
#include "forks.h"
#include "frames.h"
#include "modules.h"
#include "overflow.h"
#include "pool.h"
#include "spare.h"
#include "thread.h"
#include "trace/stream.h"

#include <errno.h>
#include <pthread.h>

ProbeThread no_slot;
_Thread_local ProbeThread *footpath_thread = &no_slot;

static pthread_key_t exit_key;
static bool has_exit_key;

static uint64_t register_module(ProbeUnit *unit)
{
    /* Taken now, while failing is still possible, so that a thread can always start. */
    for (const ProbeUnit *other = unit->first; other < unit->end; other++)
        spare_counters(other);
    return module_register(unit, pool_fit_entries(known_unit_count + (uint32_t)(unit->end - unit->first)));
}

static bool make_room(Slot *slot, const ProbeUnit *unit)
{
    const uint32_t index = unit_index(unit);
    ProbeEntry *entry = &slot->probes.entries[index];
    if (index == SURPLUS_UNIT)
        entry->counters = spare_counters(unit);
    if (!entry->counters && !pool_attach(slot, index))
        return false;
    return slot->probes.top < frames_limit(slot) || frames_are_full(slot) || frames_grow(slot);
}

static void open_entry(Slot *slot, const ProbeUnit *unit)
{
    Cell *limit = frames_limit(slot);
    if (frames_are_full(slot) && slot->probes.top >= limit)
        slot->probes.top = limit++;
    slot->probes.entries[unit_index(unit)].limit = limit;
}

/* glibc has room for so many keys in a thread. For later ones it calls calloc, which may have probes. */
enum { KEYS_WITHOUT_ALLOCATION = 32 };

static void enter_locked(void *argument)
{
    ProbeUnit *unit = argument;
    filters_note_thread();
    const uint64_t build = unit->entry_offset ? 0 : register_module(unit);
    const bool is_new = footpath_thread == &no_slot;
    Slot *slot = is_new ? pool_take() : own_slot();
    if (slot && make_room(slot, unit)) {
        footpath_thread = &slot->probes;
        open_entry(slot, unit);
        if (build)
            count_once(overflow_find(slot, build | OVERFLOW_START, 0, 0, true));
    } else {
        folder_report(-ENOMEM);
        pool_note_loss();
        footpath_thread = &spare_thread;
    }
    if (is_new && has_exit_key && exit_key < KEYS_WITHOUT_ALLOCATION)
        pthread_setspecific(exit_key, &exit_key);
}

__attribute__((noinline)) static void enter_slowly(ProbeUnit *unit)
{
    const bool is_new = footpath_thread == &no_slot;
    runtime_call_locked(enter_locked, unit);
    if (is_new && has_exit_key && exit_key >= KEYS_WITHOUT_ALLOCATION)
        call_at_thread_exit(&exit_key);
}

void footpath_enter(ProbeUnit *unit)
{
    Slot *slot = own_slot();
    if (footpath_thread == &spare_thread && (unit->entry_offset || spare_is_resolving()))
        spare_enter(unit);
    else if (slot && unit->entry_offset && unit_index(unit) != SURPLUS_UNIT &&
             slot->probes.entries[unit_index(unit)].counters &&
             (slot->probes.top < frames_limit(slot) || frames_are_full(slot)))
        open_entry(slot, unit);
    else
        enter_slowly(unit);
}

void footpath_count_miss(const ProbeUnit *unit, uint64_t table_offset, uint64_t path, uint64_t bits, uint64_t wide)
{
    Slot *slot = own_slot();
    if (!slot)
        return;
    uint8_t *counters = slot->probes.entries[unit_index(unit)].counters;
    const uint64_t index = counters ? bucket_of(path, (uint32_t)bits, wide) : 0;
    Bucket *bucket = index ? (Bucket *)(counters + table_offset) + index : NULL;
    uint64_t free = 0;
    if (bucket && !bucket->path &&
        __atomic_compare_exchange_n(&bucket->path, &free, path, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        count_once(&bucket->count);
    else
        count_once(overflow_find(slot, unit->id | OVERFLOW_PATH, table_offset, path, false));
}

void footpath_set_ending(uint32_t on_purpose)
{
    stream_set_ending(on_purpose);
    runtime_lock();
    pool_set_ending(on_purpose);
    runtime_unlock();
}

/* pthread_exit and cancellation leave frames behind. */
static void on_thread_exit(void *unused)
{
    (void)unused;
    Slot *slot = own_slot();
    if (!slot)
        return;
    footpath_regain(slot->frames, slot->frames);
    __atomic_store_n(&slot->state, SLOT_EXITING, __ATOMIC_RELEASE);
}

/* Priority 0 matters in a static program: these hooks must come before, and after, all of the program's own. */
__attribute__((constructor(0))) static void on_start(void)
{
    has_exit_key = !pthread_key_create(&exit_key, on_thread_exit);
    stream_start_process();
    forks_watch();
}

__attribute__((destructor(0))) static void on_exit_call(void)
{
    footpath_set_ending(true);
}
