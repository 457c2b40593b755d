/* What one thread records with. When the thread is gone, a later one gets it. */
#pragma once

#include "abi/slots.h"
#include "addresses.h"

enum { MAX_OVERFLOW_TABLES = 12 };

/* Each is four times the last. Only the newest is added to. */
typedef struct {
    OverflowEntry *tables[MAX_OVERFLOW_TABLES];
    volatile uint32_t count;
} GrowingTable;

/* What is known of the stack that the thread was given. */
typedef struct {
    uintptr_t high, low;
    bool is_whole; /* It goes no lower. */
} OwnStack;

typedef struct Chunk Chunk;

/* Sizes and addresses live here and not in the file, which anyone may write to. */
typedef struct ThreadRecorder {
    struct ThreadRecorder *next, *next_exiting;
    uint32_t number, thread_id;
    bool is_exiting;

    Chunk *chunks;  /* A ring, at the one that was last looked at for room. */
    Chunk *emptied; /* One that the top has just left, or null. */
    uint32_t chunk_count;
    uint32_t chunks_due;      /* So many more are made before the ring is searched again. */
    uint32_t next_sweep;      /* At this count, dead frames are looked for. */
    uint64_t sequence;        /* Of the chunk that was last entered. */
    bool has_switched;        /* Its frames are those of several stacks. */
    const Cell *foreign_top;  /* A top under which the last frames were found to be another stack's. */
    uint64_t foreign_stack;   /* The stack pointer of the last of those. */
    bool has_switched_lately; /* Since it last entered a chunk. */
    OwnStack stack;
    Cell *copies; /* Room for the cells of so many chunks, during a fork. */
    uint32_t copy_count;

    GrowingTable overflow;
    struct Sampler *sampler; /* Null until one of its threads is sampled. */

    AddressRange range; /* It lies at the start of this, and grows in place. */
    size_t mapped_bytes;
    ProbeThread probes; /* Last, since only the counters of known units are mapped. */
} ThreadRecorder;

/*
 * For threads that could get no recorder, and for those that have not run a probe yet. Neither has counters, and only
 * the first has a top, so they overlap.
 */
extern uint64_t threads_without_recorder[];
#define SPARE_THREAD ((ProbeThread *)threads_without_recorder)
#define NEW_THREAD ((ProbeThread *)((char *)threads_without_recorder + offsetof(ProbeThread, no_counters)))

/* Null if the calling thread has none. */
static inline ThreadRecorder *own_recorder(void)
{
    ProbeThread *probes = footpath2_thread;
    return probes == NEW_THREAD || probes == SPARE_THREAD
               ? NULL
               : (ThreadRecorder *)((char *)probes - offsetof(ThreadRecorder, probes));
}
