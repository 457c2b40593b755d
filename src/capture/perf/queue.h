/* Puts records in order of time. Each processor has a ring of its own, and they are emptied in rounds. */
#pragma once

#include "capture/perf/fields.h"

#include <glib.h>

typedef struct {
    void (*deliver)(void *context, const PerfRecord *record, uint64_t time);
    void *context;
    GArray *waiting;
    size_t bytes;
    uint64_t latest;  /* Of all times so far. */
    uint64_t settled; /* Once this round ends, nothing earlier can come. */
} PerfQueue;

PerfQueue perf_queue_new(void (*deliver)(void *, const PerfRecord *, uint64_t), void *context);
void perf_queue_clear(PerfQueue *queue);

/* Copies it. */
void perf_queue_add(PerfQueue *queue, const PerfRecord *record, uint64_t time);
void perf_queue_end_round(PerfQueue *queue);
void perf_queue_flush(PerfQueue *queue);
