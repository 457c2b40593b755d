/* What probes call, and the hooks that follow the life of threads and of the process. */
#include "folder.h"
#include "frames.h"
#include "modules.h"
#include "pool.h"
#include "registers.h"
#include "spare.h"
#include "tallies.h"

#include <errno.h>
#include <pthread.h>

/* Past this, contexts share their thread's slot: each slot costs a file and several mappings. */
enum { MAX_PARKED_CONTEXTS = 256 };

/* All of its limits are null, so a thread's first probe calls footpath_enter. */
static ProbeThread no_slot;
_Thread_local ProbeThread *footpath_thread = &no_slot;

static pthread_key_t exit_key;
static bool has_exit_key;

static Slot *own_slot(void)
{
    ProbeThread *probes = footpath_thread;
    return probes == &no_slot || probes == &spare_thread ? NULL : slot_of(probes);
}

static uint64_t register_module(ProbeUnit *unit)
{
    /* Taken now, while failing is still possible, so that a thread can always start. */
    for (const ProbeUnit *other = unit->first; other < unit->end; other++)
        spare_counters(other);
    return module_register(unit);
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

__attribute__((noinline)) static void enter_slowly(ProbeUnit *unit)
{
    Vectors vectors;
    vectors_save(&vectors);
    runtime_lock();
    const uint64_t build = unit->entry_offset ? 0 : register_module(unit);
    const bool is_new = footpath_thread == &no_slot;
    Slot *slot = is_new ? pool_take() : own_slot();
    if (slot && make_room(slot, unit)) {
        footpath_thread = &slot->probes;
        open_entry(slot, unit);
        if (build)
            count_once(tally_find(slot, build | TALLY_START, 0, 0, true));
    } else {
        folder_report(-ENOMEM);
        if (slot)
            slot->header->losses |= LOSS_NO_ROOM;
        footpath_thread = &spare_thread;
    }
    runtime_unlock();
    if (is_new && has_exit_key)
        pthread_setspecific(exit_key, &exit_key);
    vectors_restore(&vectors);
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

void footpath_count_miss(const ProbeUnit *unit, uint64_t table, Bucket *bucket, uint64_t path)
{
    Slot *slot = own_slot();
    if (!slot)
        return;
    const bool is_first = (uint8_t *)bucket == slot->probes.entries[unit_index(unit)].counters + table;
    uint64_t free = 0;
    if (!is_first && !bucket->path &&
        __atomic_compare_exchange_n(&bucket->path, &free, path, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        count_once(&bucket->count);
    else
        count_once(tally_find(slot, unit->id | TALLY_PATH, table, path, false));
}

static bool holds(const Slot *slot, const Cell *cell)
{
    return (uintptr_t)cell - (uintptr_t)slot->frames < FRAME_STORE_BYTES;
}

/* Each context keeps its own slot, on whichever thread it resumes: its frames have pointers into it. */
static Slot *switch_to_context_of(const Cell *cell)
{
    runtime_lock();
    Slot *left = own_slot(), *slot = pool_slots;
    while (slot && !holds(slot, cell))
        slot = slot->next;
    if (slot) {
        if (left)
            left->state = left->probes.top == left->frames ? SLOT_FREE : SLOT_PARKED;
        slot->state = SLOT_RUNNING;
        slot->thread_id = slot->header->owner.thread = (uint32_t)SYSTEM(gettid, 0);
        footpath_thread = &slot->probes;
    }
    runtime_unlock();
    return slot;
}

void footpath_regain(Cell *abandoned, Cell *top)
{
    Slot *slot = own_slot();
    if (footpath_thread != &spare_thread && (!slot || !holds(slot, top)))
        slot = switch_to_context_of(top);
    if (!slot)
        return;
    /* A leaf's frame lies above the top, and a signal handler may have left it there. */
    frames_abandon(slot, abandoned, (slot->probes.top > top ? slot->probes.top : top) + LEAF_CELLS, false);
    slot->probes.top = top;
}

void footpath_leave_context(void)
{
    Slot *slot = own_slot();
    if (!slot)
        return;
    runtime_lock();
    uint32_t parked = 0;
    for (const Slot *other = pool_slots; other; other = other->next)
        parked += other->state == SLOT_PARKED;
    if (parked < MAX_PARKED_CONTEXTS && !slot->header->owner.frames_tangled) {
        slot->state = SLOT_PARKED;
        footpath_thread = &no_slot;
    } else {
        slot->header->owner.frames_tangled = true;
    }
    runtime_unlock();
}

void footpath_set_ending(uint32_t on_purpose)
{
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

static void before_fork(void)
{
    runtime_lock();
    pool_before_fork(own_slot());
}

static void after_fork_in_parent(void)
{
    pool_after_fork_in_parent();
    runtime_unlock();
}

static void after_fork_in_child(void)
{
    pool_after_fork_in_child();
    runtime_unlock();
}

/* Priority 0 matters in a static program: these hooks must come before, and after, all of the program's own. */
__attribute__((constructor(0))) static void on_start(void)
{
    has_exit_key = !pthread_key_create(&exit_key, on_thread_exit);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

__attribute__((destructor(0))) static void on_exit_call(void)
{
    footpath_set_ending(true);
}
