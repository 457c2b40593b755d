/* A library's threads may never run a probe. This stand-in has them sampled too. Only the shared runtime can have it.
 */
#include "memory.h"
#include "pool.h"
#include "sampling/threads.h"
#include "system.h"

#include <dlfcn.h>

typedef void *ThreadFunction(void *);

typedef struct ThreadStart {
    struct ThreadStart *next_free;
    ThreadFunction *function;
    void *argument;
} ThreadStart;

static ThreadStart *free_starts;

static ThreadStart *take_start(void)
{
    runtime_lock();
    ThreadStart *start = free_starts ? free_starts : MEMORY_NEW(ThreadStart);
    free_starts = start ? start->next_free : NULL;
    runtime_unlock();
    return start;
}

static void give_back(ThreadStart *start)
{
    runtime_lock();
    start->next_free = free_starts;
    free_starts = start;
    runtime_unlock();
}

static void *start_thread(void *argument)
{
    const ThreadStart start = *(ThreadStart *)argument;
    give_back(argument);
    pool_own_recorder();
    return start.function(start.argument);
}

/* dlsym clears the program's dlerror, so this comes before the program if it can. */
__attribute__((constructor)) static void find_creator(void);
static __typeof__(pthread_create) *create;

static void find_creator(void)
{
    *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
    /* libc was loaded first, so nothing calls this stand-in. The program must not find our failure. */
    if (!create)
        dlerror();
}

PROBE_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, ThreadFunction *function,
                                void *argument)
{
    if (!create)
        find_creator();
    ThreadStart *start = sampling_wanted ? take_start() : NULL;
    if (!start)
        return create(thread, attributes, function, argument);
    *start = (ThreadStart){NULL, function, argument};
    const int error = create(thread, attributes, start_thread, start);
    if (error)
        give_back(start);
    return error;
}
