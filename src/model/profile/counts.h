/* How often each path of each function ran. */
#pragma once

#include "graph/numbering.h"

/* The values are stored in archives. */
typedef enum {
    COUNT_FINISHED,
    COUNT_UNFINISHED, /* The path got as far as a site, and no further. */
    COUNT_INHERITED,  /* A prefix that others hold once too often: fork copied it, or it began before an interval. */
    COUNT_ESTIMATED,  /* Of a whole path. */
    COUNT_COLD,       /* Paths that crossed a cold edge, and are not told apart. */
    COUNT_EDGE,
    COUNT_COST,   /* Only in format 1: what a whole path cost in all, times COST_SCALE. */
    COUNT_CALLEE, /* Of an indirect call; or, at SIZES_SITE, of a size. */
    /* These two are only in snapshots. */
    COUNT_STARTS,
    COUNT_RUNS,
    COUNT_SAMPLED,         /* How much of a metric a stack's samples stand for. */
    COUNT_SAMPLES,         /* How many those are. */
    COUNT_SAMPLED_THREADS, /* How many threads had the metric sampled. It has no stack. */
    COUNT_KIND_COUNT,
} CountKind;

/* Its kind says which field of each union it has. Code that only sorts or stores counts may use the first. */
typedef struct {
    union {
        uint64_t function; /* Its key. */
        uint64_t build;    /* Of COUNT_STARTS. */
        uint64_t run;      /* Of COUNT_RUNS. */
        uint64_t stack;    /* Of samples: the id of a StackNode. */
    };
    union {
        PathId path;     /* Of a prefix: the first path that begins with it. */
        uint64_t edge;   /* Of COUNT_EDGE. */
        uint64_t callee; /* Of COUNT_CALLEE: the target's callee_id, or 0 for another unit's. */
    };
    union {
        NodeId site;     /* Where a prefix stops, or where a call is made. */
        uint32_t metric; /* Of COUNT_COST, and of samples. */
    };
    uint32_t kind;
    uint64_t count;
} Count;

static inline bool count_is_of_function(const Count *count)
{
    return count->kind < COUNT_STARTS;
}

static inline bool count_is_of_samples(const Count *count)
{
    return count->kind >= COUNT_SAMPLED;
}

static inline bool count_is_prefix(const Count *count)
{
    return count->kind == COUNT_UNFINISHED || count->kind == COUNT_INHERITED;
}

/* Whether it says how often a path, or a prefix of one, was run. */
static inline bool count_is_of_runs(const Count *count)
{
    return count->kind == COUNT_FINISHED || count->kind == COUNT_UNFINISHED || count->kind == COUNT_ESTIMATED;
}

/* An array of Count. It is tidy when it is sorted, has each key once and holds no zero. */
typedef GArray Counts;

Counts *counts_new(void);
void counts_tidy(Counts *counts);

/* Both must be tidy, and `counts` stays so. Returns false, and changes nothing, if `earlier` has a path more often. */
bool counts_subtract(Counts *counts, const Counts *earlier);

/*
 * Takes each of `parts`, an array of tidy Counts, out of the tidy `whole`. A part is cut down to what is left, so
 * that the sum of them all is always what `whole` was.
 */
void counts_split_off(Counts *whole, const GPtrArray *parts);
