/* One processor's share of an event, and the ring in which the kernel leaves its records. */
#pragma once

#include "capture/perf/stream.h"

typedef struct {
    int descriptor;
    struct perf_event_mmap_page *control;
    size_t size; /* Of its data. */
} PerfRing;

/* For this process and all that it starts. `pages` is a power of two. Returns false, and sets errno. */
bool perf_ring_open(PerfRing *ring, const PerfEvent *event, int processor, size_t pages);
void perf_ring_close(PerfRing *ring);

void perf_ring_drain(PerfRing *ring, PerfStream *stream);
