/*
 * Which thread has which TraceFiles. They outlive it: libc may call the program's own free after the last destructor,
 * and what that logs is sealed by another thread, once the kernel says that this one is gone.
 */
#pragma once

#include "trace/files.h"

/* Returns empty ones for the calling thread, or null if out of memory. Signals must be blocked, here and in the next.
 */
TraceFiles *owners_take_files(void);

/* Their thread is running destructors, and has sealed them. */
void owners_note_exit(TraceFiles *files);

/* Seals and frees those whose threads have gone. */
void owners_seal_orphans(void);
void owners_after_fork_in_child(void);
