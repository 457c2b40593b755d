#include "pool.h"

#include "filters.h"
#include "frames/abandon.h"
#include "frames/chunks.h"
#include "frames/inherit.h"
#include "frames/stacks.h"
#include "modules.h"
#include "process.h"
#include "sampling/threads.h"
#include "slot/blocks.h"
#include "slot/claim.h"
#include "slot/tenancy.h"
#include "slot/windows.h"
#include "spare.h"
#include "system.h"

#include <errno.h>

_Thread_local ProbeThread *footpath2_thread = NEW_THREAD;

static ThreadRecorder *recorders;
static ThreadRecorder *exiting; /* Those whose threads are running destructors or are gone, oldest last. */

static pthread_key_t exit_key;
static bool has_exit_key;

/* glibc has room for so many keys in a thread. For later ones it calls calloc, which may have probes. */
enum { KEYS_WITHOUT_ALLOCATION = 32, MOST_THREADS_ASKED = 8 };

static size_t bytes_with_units(uint32_t count)
{
    const size_t bytes =
        offsetof(ThreadRecorder, probes.counters) + (count < MAX_UNITS ? count : MAX_UNITS) * sizeof(uint8_t *);
    return whole_pages(bytes);
}

bool pool_fit_units(uint32_t count)
{
    const size_t bytes = bytes_with_units(count);
    for (ThreadRecorder *recorder = recorders; recorder; recorder = recorder->next) {
        if (recorder->mapped_bytes >= bytes)
            continue;
        char *end = (char *)recorder + recorder->mapped_bytes;
        const size_t more = bytes - recorder->mapped_bytes;
        if (!range_claim(recorder->range, end, more) || !map_private(end, more))
            return false;
        recorder->mapped_bytes = bytes;
    }
    return true;
}

static void settle(Cell *cells, size_t count)
{
    abandon_sites(recorders, cells, count, 0, true);
}

static ThreadRecorder *new_recorder(void)
{
    const size_t bytes = bytes_with_units(known_unit_count);
    const AddressRange range = range_new(bytes);
    ThreadRecorder *recorder = range.start ? map_private(range.start, bytes) : NULL;
    if (!recorder)
        return NULL;
    recorder->range = range;
    recorder->mapped_bytes = bytes;
    recorder->number = recorders ? recorders->number + 1 : 0;
    recorder->next = recorders;
    recorders = recorder;
    if (!recorder->next)
        tenancy_begin(settle);
    return recorder;
}

/* An exiting thread may run code with probes after its last destructor, so only the kernel knows when it is done. */
static ThreadRecorder *take_left_recorder(void)
{
    unsigned asked = 0;
    for (ThreadRecorder **link = &exiting; *link && asked < MOST_THREADS_ASKED; link = &(*link)->next_exiting) {
        ThreadRecorder *recorder = *link;
        const long answer = SYSTEM(tgkill, process_description()->process, recorder->thread_id, 0);
        asked += answer != 0;
        /* A sandbox may forbid the question. Then one is taken that many others have followed. */
        if (answer == -ESRCH || asked == MOST_THREADS_ASKED) {
            *link = recorder->next_exiting;
            return recorder;
        }
    }
    return NULL;
}

ThreadRecorder *pool_take(void)
{
    if (footpath2_thread != NEW_THREAD)
        return own_recorder();
    filters_note_thread();
    const uint32_t process = process_description()->process;
    ThreadRecorder *recorder = take_left_recorder();
    recorder = recorder ? recorder : new_recorder();
    footpath2_thread = recorder ? &recorder->probes : SPARE_THREAD;
    if (!recorder) {
        thread_set_top(spare_cells());
        blocks_note_loss(-ENOMEM);
        return NULL;
    }
    recorder->thread_id = (uint32_t)SYSTEM(gettid, 0);
    recorder->stack = stack_of_thread(recorder->thread_id, process);
    recorder->chunks_due = 0;
    recorder->is_exiting = false;
    /* Frames that the last thread has left are those of fibres. */
    const Chunk *last = chunk_of(thread_top());
    if (last && !recorder->has_switched && !chunk_has_frames(last))
        thread_set_top(NULL);
    if (!thread_top())
        make_room_for_frames(recorder);
    if (!thread_top())
        thread_set_top(spare_cells());
    if (chunk_of(thread_top()))
        chunk_describe(chunk_of(thread_top()));
    if (has_exit_key && exit_key < KEYS_WITHOUT_ALLOCATION)
        pthread_setspecific(exit_key, &exit_key);
    sampling_start_thread(recorder);
    return recorder;
}

void pool_watch_thread(void)
{
    sampling_open_mask();
    if (has_exit_key && exit_key >= KEYS_WITHOUT_ALLOCATION)
        call_at_thread_exit(&exit_key);
}

static void take(void *unused)
{
    (void)unused;
    pool_take();
}

ThreadRecorder *pool_own_recorder(void)
{
    if (footpath2_thread == NEW_THREAD) {
        runtime_call_locked(take, NULL);
        pool_watch_thread();
    }
    return own_recorder();
}

/* pthread_exit and cancellation leave frames behind. */
static void on_thread_exit(void *unused)
{
    (void)unused;
    ThreadRecorder *recorder = own_recorder();
    if (!recorder)
        return;
    abandon_own_frames(recorder);
    runtime_lock();
    if (!recorder->is_exiting) {
        recorder->next_exiting = exiting;
        exiting = recorder;
    }
    recorder->is_exiting = true;
    sampling_stop_thread(recorder);
    runtime_unlock();
}

void pool_start(void)
{
    has_exit_key = !pthread_key_create(&exit_key, on_thread_exit);
}

void pool_before_fork(void)
{
    if (recorders)
        pool_take();
    claim_before_fork();
    windows_before_fork();
    for (ThreadRecorder *recorder = recorders; recorder; recorder = recorder->next)
        inherit_before_fork(recorder, recorder == own_recorder());
}

void pool_after_fork_in_parent(void)
{
    for (ThreadRecorder *recorder = recorders; recorder; recorder = recorder->next)
        inherit_in_parent(recorder);
}

/* A probe looks its counters up again after any call that could fork, so the child gets those that it runs. */
void pool_after_fork_in_child(void)
{
    ThreadRecorder *all = recorders, *own = own_recorder();
    modules_are_new = false;
    process_describe_child();
    recorders = exiting = NULL;
    if (!own) {
        footpath2_thread = NEW_THREAD;
        return;
    }
    Chunk *ring = own->chunks;
    const uint32_t count = own->chunk_count;
    own->chunks = own->emptied = NULL;
    own->chunk_count = own->chunks_due = own->overflow.count = 0;
    own->thread_id = (uint32_t)SYSTEM(gettid, 0);
    zero_bytes(own->probes.counters, own->mapped_bytes - offsetof(ThreadRecorder, probes.counters));
    recorders = own;
    tenancy_begin(settle);
    inherit_in_child(own, ring, count, own);
    for (ThreadRecorder *other = all; other; other = other->next)
        if (other != own)
            inherit_in_child(other, other->chunks, other->chunk_count, own);
    own->next = NULL;
    blocks_keep_room(modules_counter_bytes);
}
