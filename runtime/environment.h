/* The variables that say where and how to record. Every function here needs the runtime's lock. */
#pragma once

#include <stdbool.h>

/* Whether the program is set-user-id or the like. It then has no variables. */
bool environment_is_privileged(void);

/* Null if it is empty or not set. */
const char *environment_variable(const char *name);

/*
 * Takes the variables of the `footpath run` that started this process, if there is one, in place of its own. Returns
 * false if there is one and they cannot be read.
 */
bool environment_recover(void);

/* What the kernel puts on a stack to deliver a signal. */
unsigned long environment_signal_frame_bytes(void);
