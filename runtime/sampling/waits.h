/*
 * A blocked thread cannot sample itself, and a signal would wake it. So one more thread reads its frames, and asks
 * /proc where it stands. libc does not know of that thread, and it shares no descriptor. Call these without the
 * runtime's lock.
 */
#pragma once

#include <stdbool.h>

/* Returns whether it is running afterwards. */
bool waits_start(void);

/* Returns once it is gone. */
void waits_stop(void);

/* In a forked child, where it is gone. */
void waits_forget(void);
