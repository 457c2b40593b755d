/*
 * If a trap's signal is blocked or ignored, the kernel unblocks it and resets its action before a tracer hears of it.
 * These put both back.
 */
#pragma once

#include "capture/traps/task.h"

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal) - 1))

/* By its wish, or by default. */
uint64_t action_ignored_signals(const TracedTask *task);

/* Whether a trap has reset it, and it has not been put back. */
bool action_is_lost(TracedTask *task);

/* Asks for the action, if there may be one that no site has seen being set. */
void action_learn(TracedTask *task);

/* It is about to call rt_sigaction for SIGILL. */
void action_note_call(const TracedTask *task);

/* It is about to get one that is its own. */
void action_note_delivery(const TracedTask *task);

/* After each trap. */
void action_mend(TracedTask *task);
