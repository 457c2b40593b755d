/*
 * The runtime's handler stands in front of the program's for the signals of a fault or an abort. It records them, and
 * then does what would have happened. sigaction and signal are stood in for, so the program sees only its own.
 */
#pragma once

#include "filters.h"

void signals_watch(void);

/* Has the handler pass signals to the sampler, from now on. Returns the one that timers should send, or 0 if none. */
int signals_serve_sampling(void);

/* Whether the handler could still return, and kill. */
bool signals_can_work_under(const Filter *filter);

/* Puts back the program's own actions for good, before a sandbox forbids what the handler needs. */
void signals_stand_down(void);

/* In a forked child, where its holder is gone. */
void signals_reset_lock(void);
