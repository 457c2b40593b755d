/*
 * What sends a thread its signals. The kernel sends both kinds only as the thread goes back to its own code, so they
 * never interrupt a system call. Every function here needs the runtime's lock.
 */
#pragma once

#include "abi/metrics.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_PROCESSOR_KINDS = 2 };

typedef struct {
    bool has_timer;
    int timer;
    void *events[METRIC_COUNT][MOST_PROCESSOR_KINDS]; /* A mapping keeps each alive, so no descriptor is held. */
} SampleSources;

/* For the calling thread. Time comes as `signal`, at each tick of the kernel, and events as SIGTRAP. If it fails, the
 * user is told why, once. */
bool source_open(SampleSources *sources, Metric metric, int signal);
bool source_is_open(const SampleSources *sources, Metric metric);
void sources_close(SampleSources *sources);

/* These need no lock. METRIC_NONE for any other signal. */
Metric source_of(const siginfo_t *details);

/* What one signal stands for. */
uint64_t source_period(Metric metric);

/* Says on standard error that this is not being sampled. */
void sampling_report(const char *what, const char *why);
