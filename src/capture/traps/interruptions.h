/*
 * The kernel wakes a traced thread for a signal that it ignores. A wait then fails, and a long write stops short.
 * These have the call go on.
 */
#pragma once

#include "capture/traps/task.h"

/* When a signal of the program's has stopped it. Returns whether the call goes on, and the signal is to be dropped. */
bool interruption_resume(TracedTask *task, int signal);

/* At the start and the end of a call that has been resumed. */
void interruption_take_call_stop(TracedTask *task);

/* At any other stop. */
void interruption_cancel(TracedTask *task);
