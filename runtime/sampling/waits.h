/*
 * A blocked thread cannot sample itself, and a signal would wake it. So one more thread reads its frames, and asks
 * /proc where it stands. libc does not know of that thread, and it shares no descriptor. Call these without the
 * runtime's lock.
 */
#pragma once

#include <stdbool.h>

/* Does nothing if it is running. */
void waits_start(void);

/* Returns whether it was running, once it is gone. */
bool waits_stop(void);

/* In a forked child, where it is gone. */
void waits_forget(void);
