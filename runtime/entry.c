/* What probes call to be counted, and the start and the end of the process. */
#include "faults/signals.h"
#include "folder.h"
#include "forks.h"
#include "frames/chunks.h"
#include "modules.h"
#include "overflow.h"
#include "pool.h"
#include "process.h"
#include "sampling/control.h"
#include "slot/blocks.h"
#include "slot/tenancy.h"
#include "slot/windows.h"
#include "spare.h"
#include "trace/stream.h"

static void register_module(void *argument)
{
    ProbeUnit *unit = argument;
    if (unit_is_registered(unit))
        return;
    /* Taken now, while failing is still possible, so that a thread can always go on. */
    for (const ProbeUnit *other = unit->first; other < unit->end; other++)
        spare_counters(other);
    const uint64_t build =
        module_register(unit, pool_fit_units(known_unit_count + (uint32_t)(unit->end - unit->first)));
    sampling_note_module();
    ThreadRecorder *recorder = pool_take();
    if (recorder && build)
        count_once(overflow_find(recorder, build | OVERFLOW_START, 0, 0, true));
    blocks_keep_room(modules_counter_bytes);
}

void footpath2_register(ProbeUnit *unit)
{
    if (unit_is_registered(unit))
        return;
    runtime_call_locked(register_module, unit);
    pool_watch_thread();
}

typedef struct {
    ProbeUnit *unit;
    uint8_t *counters;
} Attachment;

static void attach(void *argument)
{
    Attachment *attachment = argument;
    ProbeUnit *unit = attachment->unit;
    if (!spare_is_resolving())
        register_module(unit);
    const ThreadRecorder *recorder = pool_take();
    const uint32_t index = unit_index(unit);
    uint8_t **entry = &footpath2_thread->counters[index];
    const Block block = recorder && index >= FIRST_UNIT && !*entry
                            ? blocks_take(BLOCK_COUNTERS, unit->id, unit->counter_bytes)
                            : (Block){NULL, 0};
    attachment->counters = *entry ? *entry : block.header ? (uint8_t *)(block.header + 1) : spare_counters(unit);
    if (recorder && index >= FIRST_UNIT)
        *entry = attachment->counters;
}

uint8_t *footpath2_attach(ProbeUnit *unit)
{
    /* The probe may have looked before the thread had its recorder. */
    if (unit_is_registered(unit) && thread_top() && footpath2_thread->counters[unit_index(unit)])
        return footpath2_thread->counters[unit_index(unit)];
    if (unit_is_registered(unit) && thread_top() && (unit_index(unit) == SURPLUS_UNIT || !own_recorder()))
        return spare_counters(unit);
    Attachment attachment = {unit, NULL};
    const bool is_new = footpath2_thread == NEW_THREAD;
    runtime_call_locked(attach, &attachment);
    if (is_new)
        pool_watch_thread();
    return attachment.counters;
}

void footpath2_count_miss(const ProbeUnit *unit, uint64_t table_offset, uint64_t path, uint64_t bits, uint64_t wide)
{
    ThreadRecorder *recorder = own_recorder();
    if (!recorder || unit_index(unit) < FIRST_UNIT)
        return;
    uint8_t *counters = recorder->probes.counters[unit_index(unit)];
    const uint64_t index = counters ? bucket_of(path, (uint32_t)bits, wide) : 0;
    Bucket *bucket = index ? (Bucket *)(counters + table_offset) + index : NULL;
    uint64_t free = 0;
    if (bucket && !bucket->path &&
        __atomic_compare_exchange_n(&bucket->path, &free, path, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        count_once(&bucket->count);
    else
        count_once(overflow_find(recorder, unit->id | OVERFLOW_PATH, table_offset, path, false));
}

void footpath2_confine(void)
{
    sampling_stop_waits();
    runtime_lock();
    if (process_is_own())
        tenancy_prepare_for_sandbox();
    runtime_unlock();
}

void footpath2_set_ending(uint32_t on_purpose)
{
    stream_set_ending(on_purpose);
    runtime_lock();
    if (process_is_own()) {
        process_description()->ending_on_purpose = tenant->owner.ending_on_purpose = on_purpose;
        if (on_purpose && slot.id && !tenancy_is_shared)
            folder_check_kept(slot.id);
    }
    runtime_unlock();
}

/* Priority 0 matters in a static program: these hooks must come before, and after, all of the program's own. */
__attribute__((constructor(0))) static void on_start(void)
{
    pool_start();
    stream_start_process();
    forks_watch();
    signals_watch();
    sampling_start_process();
}

__attribute__((destructor(0))) static void on_exit_call(void)
{
    footpath2_set_ending(true);
    runtime_lock();
    if (process_is_own())
        tenancy_end();
    runtime_unlock();
}
