#include "forks.h"

#include "pool.h"
#include "system.h"
#include "thread.h"
#include "trace/stream.h"

#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <unistd.h>

/*
 * The runtime's lock is not held across fork, which takes libc's locks: their holders may be waiting for ours. The
 * child can live with whatever another thread had half done.
 */
static Lock fork_lock;

void forks_begin(void)
{
    lock_take(&fork_lock);
    stream_before_fork();
    runtime_lock();
    pool_before_fork(own_slot());
    runtime_unlock();
}

static void end_in_parent(void)
{
    runtime_lock();
    pool_after_fork_in_parent();
    runtime_unlock();
    lock_release(&fork_lock);
}

static void end_in_child(void)
{
    runtime_reset_lock();
    pool_after_fork_in_child();
    stream_after_fork_in_child();
    lock_release(&fork_lock);
}

void forks_end(bool is_child)
{
    is_child ? end_in_child() : end_in_parent();
}

void forks_watch(void)
{
    pthread_atfork(forks_begin, end_in_parent, end_in_child);
}

int footpath_fork(void)
{
    forks_begin();
    const int child = _Fork();
    forks_end(child == 0);
    return child;
}

typedef struct {
    int (*function)(void *);
    void *argument;
} CloneStart;

static int start_clone(void *argument)
{
    const CloneStart *start = argument;
    end_in_child();
    const int status = start->function(start->argument);
    footpath_set_ending(true);
    return status;
}

int footpath_clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    va_list rest;
    va_start(rest, argument);
    int *parent_id = va_arg(rest, int *);
    void *storage = va_arg(rest, void *);
    int *child_id = va_arg(rest, int *);
    va_end(rest);
    if (!function || flags & (CLONE_VM | CLONE_SETTLS))
        return clone(function, stack, flags, argument, parent_id, storage, child_id);
    forks_begin();
    const int child = clone(start_clone, stack, flags, &(CloneStart){function, argument}, parent_id, storage, child_id);
    end_in_parent();
    return child;
}
