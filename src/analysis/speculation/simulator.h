/* Runs one thread's events under all five strategies at once. */
#pragma once

#include "analysis/speculation/speculation.h"

typedef struct Simulator Simulator;

Simulator *simulator_new(Speculation *speculation);

/* `context` is the Simulator. */
void simulator_take(void *context, const MemoryEvent *events, size_t count);

/* Adds the thread to the speculation's totals, and frees the simulator. Calls that are still open are not spawned. */
void simulator_finish(Simulator *simulator);
