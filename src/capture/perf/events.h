/* The events of a recording. Their attributes say how its records are laid out. */
#pragma once

#include "base/pair_table.h"
#include "capture/perf/fields.h"

typedef struct perf_event_attr PerfEvent;

typedef struct {
    GArray *all;     /* Of PerfEvent. */
    PairTable by_id; /* Their indexes. */
} PerfEvents;

PerfEvents perf_events_new(void);
void perf_events_clear(PerfEvents *events);

/* An older or newer perf's attribute may be of another size. The ids are words. */
void perf_events_add(PerfEvents *events, const void *attribute, size_t size, Fields ids);

/* Whether each of its samples is a branch from the Branch Trace Store, if the processor has one. */
bool perf_event_is_bts(const PerfEvent *event);

typedef struct {
    const PerfEvent *event;
    uint64_t ip, address;
    uint32_t process, thread;
    Fields branches; /* Of perf_branch_entry, newest first. */
} PerfSample;

/* Returns false if the record is too short for its event, or there is none. */
bool perf_sample_read(const PerfEvents *events, const PerfRecord *record, PerfSample *sample);

/* Of one of the kernel's records; 0 if it has none. */
uint64_t perf_record_time(const PerfEvents *events, const PerfRecord *record);
