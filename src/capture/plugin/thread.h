/* An emulated thread. Each runs on a thread of QEMU's own. */
#pragma once

#include "base/pair_table.h"
#include "capture/plugin/crossing.h"
#include "capture/plugin/pages.h"

enum { WAYS = 4 };

/* The blocks that most often lead to one, and their counters. */
typedef struct {
    struct Arrival {
        const GuestBlock *from;
        uint64_t *counter;
    } ways[WAYS];
} Arrivals;

static_assert(sizeof(Arrivals) == sizeof(GuestBlock), "one addition finds a block's");

typedef struct {
    Arrivals *arrivals;     /* For each listed block. */
    uintptr_t to_arrivals;  /* How far they lie from their blocks. */
    const GuestBlock *last; /* The block that it is in. */
    int64_t countdown;      /* To its next burst, sample or told hit. */
    PairTable counters; /* The address of a counter, by the two blocks of a crossing; with one, its unfinished copy. */
    SharedPage *own, *ranges, *stacks;
    uint64_t told; /* How many bursts or hits it has given. */
} EmulatedThread;

extern _Thread_local EmulatedThread self __attribute__((tls_model("initial-exec")));

/* Makes the calling thread the first of a new process. */
void thread_begin_process(void);

/* Claims it the first time. */
ThreadPage *thread_page(void);

void thread_end(void);

static inline void thread_record(ThreadPage *page, BranchRecord record)
{
    page->ring.records[page->count % RING_RECORDS] = record;
    page->count++;
}

/* Gives the ring's last `count` records, of which the last `fresh` are new, and then `at` unless that is NOWHERE. */
void thread_give_stack(StackKind kind, uint64_t count, uint64_t fresh, CodeAddress at, uint64_t weight);

/* Makes `block` the one that the thread is in, and returns the one before. */
static inline const GuestBlock *thread_enter(const GuestBlock *block)
{
    const GuestBlock *from = self.last;
    self.last = block;
    return from;
}
