/* Finds the steps that led to a backtrace, in whichever of a command's DATA has its process's trace. */
#pragma once

#include "analysis/backtrace/backtrace.h"
#include "cli/input/traces.h"

typedef struct {
    GHashTable *tails; /* A Tail by the id of each of the backtrace's threads that has a trace. */
    Traces *traces;    /* Owns their events. Null if there are none. */
} LastSteps;

/* Never fails, and says nothing: whatever is wrong with the data was told when the backtrace was read. */
LastSteps last_steps_find(const Invocation *invocation, const Backtrace *backtrace, uint32_t count);
void last_steps_clear(LastSteps *steps);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LastSteps, last_steps_clear)
