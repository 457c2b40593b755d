/* Branch hardware, through perf_event_open. This has never run on a processor that has any. */
#pragma once

#include "capture/perf/events.h"
#include "capture/recorder.h"

enum { LBR_PERIOD = 100003, SHORTEST_LBR_PERIOD = 1000 };

/* What is asked of the kernel for SOURCE_LBR or SOURCE_BTS. It starts when a child calls exec. */
PerfEvent live_event(RecordSource source, uint64_t period);

/*
 * A hybrid processor has a PMU for each kind of core, and an event must name the one that its processor has. `devices`
 * is where sysfs lists them. On any other processor the event stays as it is.
 */
PerfEvent live_event_on(PerfEvent event, int processor, const char *devices);

/* Records any event, and reads its samples as those of `meaning`. Returns null, and sets errno. */
Recorder *live_open_event(const PerfEvent *event, const PerfEvent *meaning, size_t ring_pages,
                          const RecordRequest *request);

Recorder *live_open(RecordSource source, const RecordRequest *request, GError **error);
