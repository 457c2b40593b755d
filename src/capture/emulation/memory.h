/*
 * The memory that footpath shares with its plugin in every emulated process. QEMU tells a plugin nothing of a fatal
 * signal, so all that a thread has recorded is in here at all times. Each side holds a robust mutex while it lives.
 */
#pragma once

#include "model/machine/records.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    SHARED_PAGE_BYTES = 128 << 10,
    PAGE_ROOM = SHARED_PAGE_BYTES - 64,
    PAGE_COUNT = 8192,
    RING_RECORDS = 2048,
    MOST_TRIGGERS = 16384,
};

static_assert(MOST_HISTORY + 2 <= RING_RECORDS / 2, "a hit must outlast half a turn of the ring");

typedef enum {
    TASK_COUNT,  /* Count every range, and now and then keep the order of a burst of them. */
    TASK_SAMPLE, /* Do as LBR does. */
    TASK_WATCH,  /* Give what leads to triggers, and to death. */
} PluginTask;

typedef enum { PAGE_FREE, PAGE_CLAIMED, PAGE_OWNED, PAGE_GIVEN, PAGE_ANSWERED } PageState;
typedef enum { PAGE_THREAD, PAGE_RANGES, PAGE_STACKS, PAGE_QUESTION } PageKind;

typedef struct {
    BranchRecord records[RING_RECORDS];
} BranchRing;

typedef struct {
    pthread_mutex_t life;
    uint32_t process, thread;
    uint64_t image; /* The same for the threads of one process, from one exec to the next. */
    bool ends_on_purpose;
    StateAtDeath at_death;
    CodeAddress at;     /* While watching: the instruction that it has begun. */
    uint64_t suspended; /* GuestBlocks of kept code that a signal has interrupted, and that have not gone on. */
    uint64_t ignored;   /* Counts the ranges of code that is not kept. */
    uint64_t samples, sampled_records;

    /* Positions in the ring, which only rise. The records from `first` on are consecutive. */
    uint64_t first, given, count;
    uint64_t weight; /* Of the burst in hand. */

    struct {
        CodeAddress at;
        uint64_t count, time;
        uint64_t untold; /* Hits that no stack has stood for. */
        bool is_saved;   /* The ring has moved on. */
    } last_hit;
    BranchRing ring, saved_ring;
} ThreadPage;

typedef struct {
    RangeRecord range;
    bool is_taken;
} CountedRange;

enum { RANGES_IN_A_PAGE = PAGE_ROOM / (sizeof(uint64_t) + sizeof(CountedRange)) };

/* The counters lie together, for the sake of the cache. */
typedef struct {
    uint64_t times[RANGES_IN_A_PAGE];
    CountedRange ranges[RANGES_IN_A_PAGE];
} RangePage;

/* A stack is this, and then its records. */
typedef struct {
    uint64_t weight;
    uint16_t kind, count, known;
} StackHeader;

typedef struct {
    char path[PATH_MAX];
    uint32_t module; /* The answer: 0 if it is not kept. */
    uint32_t trigger_count;
    uint32_t triggers[MOST_TRIGGERS]; /* Offsets, in order. */
} ModuleQuery;

typedef struct {
    _Atomic PageState state;
    PageKind kind;
    uint32_t owner;        /* The index of its thread's page. */
    _Atomic uint32_t used; /* Counters, or bytes of stacks. */
    union {
        ThreadPage thread;
        ModuleQuery question;
        RangePage counter;
        uint8_t bytes[PAGE_ROOM];
    };
} SharedPage;

typedef struct {
    uint64_t secret; /* Its path may come to name another process's file. */
    pthread_mutex_t life;
    PluginTask task;
    uint32_t history; /* Or the depth of a sample. */
    uint64_t period;
    char emulator[PATH_MAX], plugin_option[3 * PATH_MAX];

    _Atomic uint32_t page_count; /* No later page has been used. */
    _Atomic uint32_t backlog;    /* Pages that have been given, and not yet read. */
    _Atomic uint64_t images;
    _Atomic uint64_t lost;
    _Atomic uint64_t unfollowed; /* Programs that were started, and have not come to share this. */
    SharedPage pages[PAGE_COUNT];
} SharedMemory;

static inline int compare_offsets(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Makes a robust mutex, and holds it for as long as the calling thread lives. */
static inline void life_begin(pthread_mutex_t *life)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(life, &attributes);
    pthread_mutex_lock(life);
}

/* Whether the thread that began it is still there. */
static inline bool life_goes_on(pthread_mutex_t *life)
{
    const int result = pthread_mutex_trylock(life);
    if (result == EOWNERDEAD)
        pthread_mutex_consistent(life);
    if (!result || result == EOWNERDEAD)
        pthread_mutex_unlock(life);
    return result == EBUSY;
}

/* Copies up to `most` of the records before position `end`, and returns how many. */
static inline uint32_t ring_copy(const BranchRing *ring, uint64_t end, uint64_t most, BranchRecord *records)
{
    const uint32_t count = (uint32_t)MIN(MIN(end, most), RING_RECORDS);
    for (uint32_t i = 0; i < count; i++)
        records[i] = ring->records[(end - count + i) % RING_RECORDS];
    return count;
}

/* How many records the burst in hand has, with those that it needs as context. */
static inline uint64_t burst_length(const ThreadPage *page, uint32_t history)
{
    return page->count - page->given + MIN(page->given - page->first, history);
}
