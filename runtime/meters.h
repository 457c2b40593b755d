/* Reads the cycle counter, or a hardware event of the calling thread. */
#pragma once

#include "recorder.h"

/* Returns false, and says why once, if this machine cannot measure it. */
bool meter_prepare(ThreadRecorder *recorder, Metric metric);

uint64_t meter_read(const Meter *meter);

/* The cost between two readings, times COST_SCALE, less what the readings themselves cost. */
int64_t meter_cost(const Meter *meter, uint64_t from, uint64_t to);

/* Forgets what the current path has cost, since it will never finish. */
void meters_restart(ThreadRecorder *recorder);
