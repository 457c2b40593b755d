/* A slot: the counters, frames and overflow tables that one thread or context adds to. */
#pragma once

#include "abi/files.h"
#include "abi/metrics.h"
#include "abi/probe.h"
#include "addresses.h"

#include <stdbool.h>

typedef enum {
    SLOT_RUNNING,
    SLOT_PARKED,  /* Its context has been switched out. */
    SLOT_EXITING, /* Its thread is running destructors, or is gone. */
    SLOT_FREE,
} SlotState;

enum { MAX_OVERFLOW_TABLES = 12 };

typedef struct {
    uint32_t thread_id; /* For which it was opened. */
    bool works;
    void *event;     /* Its perf_event_mmap_page; null for time. */
    uint64_t last;   /* The reading when the current path last went on. */
    int64_t carried; /* What that path had cost before. */
} Meter;

/* Sizes and addresses live here and not in the file, which anyone may write to. */
typedef struct Slot {
    struct Slot *next;
    SlotState state;
    uint32_t thread_id;
    uint64_t id; /* Of its file; 0 if it lives in memory alone. */
    SlotHeader *header;

    AddressRange range;  /* The frames are its first half, and this Slot begins its second. Both grow in place. */
    size_t mapped_bytes; /* Of this Slot. */
    Cell *frames;
    uint32_t frame_bytes, claimed_frame_bytes;
    Cell *frames_at_fork;
    uintptr_t parked_stack; /* An address in the machine stack of a parked context, or 0. */

    OverflowEntry *overflow_tables[MAX_OVERFLOW_TABLES]; /* Each four times the last. Only the newest is added to. */
    volatile uint32_t overflow_level;

    Meter *meters; /* By Metric; null until a cost is measured. */

    ProbeThread probes; /* Last, since only the entries of known units are mapped. */
} Slot;

static inline Slot *slot_of(ProbeThread *probes)
{
    return (Slot *)((char *)probes - offsetof(Slot, probes));
}
