#include "forks.h"

#include "faults/signals.h"
#include "pool.h"
#include "sampling/control.h"
#include "slot/windows.h"
#include "system.h"
#include "tests/brackets.h"
#include "trace/stream.h"

#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/single_threaded.h>
#include <unistd.h>

/*
 * The runtime's lock is not held across fork, which takes libc's locks: their holders may be waiting for ours. The
 * child can live with whatever another thread had half done.
 */
static Lock fork_lock;

static void begin(void)
{
    lock_take(&fork_lock);
    stream_before_fork();
    runtime_lock();
    pool_before_fork();
    runtime_unlock();
}

static void end_in_parent(void)
{
    runtime_lock();
    pool_after_fork_in_parent();
    runtime_unlock();
    lock_release(&fork_lock);
}

static void move_slots(void *unused)
{
    (void)unused;
    tests_enter_child();
    pool_after_fork_in_child();
    sampling_restart_in_child(own_recorder());
}

static void end_in_child(void)
{
    runtime_reset_lock();
    signals_reset_lock();
    runtime_call_locked(move_slots, NULL);
    stream_after_fork_in_child();
    sampling_restart_waits();
    lock_release(&fork_lock);
}

/* A parent that waits for its child would keep other threads from forking. */
static bool can_follow(uint64_t clone_flags)
{
    return !(clone_flags & (CLONE_VM | CLONE_SETTLS)) && (!(clone_flags & CLONE_VFORK) || __libc_single_threaded);
}

/* The program would notice a file that is opened in a shared table of descriptors, or on a mount that it undoes. */
static bool must_stay_in_slot(uint64_t clone_flags)
{
    return clone_flags & (CLONE_FILES | CLONE_NEWNS);
}

static void end_in_clone(uint64_t clone_flags)
{
    slot_is_final |= must_stay_in_slot(clone_flags);
    end_in_child();
}

void forks_begin(uint64_t clone_flags)
{
    if (!can_follow(clone_flags))
        return;
    if (must_stay_in_slot(clone_flags))
        footpath2_confine();
    begin();
}

void forks_end(uint64_t clone_flags, long result)
{
    if (can_follow(clone_flags))
        result ? end_in_parent() : end_in_clone(clone_flags);
    else if (result > 0 && !(clone_flags & CLONE_VM))
        slot.header->losses |= LOSS_SHARED_FRAMES;
}

void forks_watch(void)
{
    pthread_atfork(begin, end_in_parent, end_in_child);
}

int footpath2_fork(void)
{
    begin();
    const int child = _Fork();
    forks_end(0, child);
    return child;
}

typedef struct {
    int (*function)(void *);
    void *argument;
    uint64_t flags;
} CloneStart;

static int start_clone(void *argument)
{
    const CloneStart *start = argument;
    end_in_clone(start->flags);
    const int status = start->function(start->argument);
    footpath2_set_ending(true);
    return status;
}

int footpath2_clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    va_list rest;
    va_start(rest, argument);
    int *parent_id = va_arg(rest, int *);
    void *storage = va_arg(rest, void *);
    int *child_id = va_arg(rest, int *);
    va_end(rest);
    const bool is_followed = function && can_follow((unsigned)flags);
    CloneStart start = {function, argument, (unsigned)flags};
    forks_begin((unsigned)flags);
    const int child = clone(is_followed ? start_clone : function, stack, flags, is_followed ? &start : argument,
                            parent_id, storage, child_id);
    forks_end((unsigned)flags, child);
    return child;
}
