/* The recorders of this process, and who has them. All but the first two functions need the runtime's lock. */
#pragma once

#include "recorder.h"

/* Once, when libc is ready. */
void pool_start(void);

/* Gives the calling thread a recorder if it has none yet. Null if it cannot have one. */
ThreadRecorder *pool_own_recorder(void);

/* The same with the lock. The caller must then let go of that, and call pool_watch_thread. */
ThreadRecorder *pool_take(void);
void pool_watch_thread(void);

/* Gives every recorder room for so many units, before a probe can look there. Returns false if out of memory. */
bool pool_fit_units(uint32_t count);

void pool_before_fork(void);
void pool_after_fork_in_parent(void);
void pool_after_fork_in_child(void);
