/* How samples are asked for, and how a slot keeps them. */
#pragma once

#include "abi/files.h"
#include "abi/metrics.h"

/* Set by `footpath run`, to a decimal number with a bit for each Metric, and perhaps SAMPLE_WAITS. */
#define SAMPLE_VARIABLE VARIABLE_PREFIX "SAMPLE"
enum { SAMPLE_WAITS = 1 << 7 };

/*
 * A sample is a list of words, outermost frame first. Samples share their beginnings, as a tree in the tables of
 * BLOCK_SAMPLES. There an OverflowEntry's `tag` is a word's kind, `first` the sample_node before it or 0, and `second`
 * its value. Only the last three kinds have a count.
 */
typedef enum {
    SAMPLE_UNIT = OVERFLOW_BUSY + 1, /* The id of the unit that the next words refer to. */
    SAMPLE_CALLER,                   /* A frame's site cell. */
    SAMPLE_GAP,                      /* Frames that are left out, since the stack is so deep. */
    SAMPLE_FUNCTION,                 /* The index of a function that is running, or has the next inlined in it. */
    /* What is known of the path of the last function. */
    SAMPLE_POSITION, /* Its line, and above that its column. */
    SAMPLE_PREFIX,   /* The site cell that it wrote on its way to the next call. */
    SAMPLE_SUM,      /* The sum cell of the wide site in the last word. */
    SAMPLE_COUNTER,  /* The index of a counter that was added to next. Fusions may give several. */
    SAMPLE_BUCKET,   /* The path in the bucket that was added to next. */
    /* Code that is in no table. */
    SAMPLE_MODULE,  /* The key of a BLOCK_MODULE; 0 for memory that is no file's. */
    SAMPLE_ADDRESS, /* As it was linked. */
    SAMPLE_WAITING, /* The thread was blocked. */
    SAMPLE_PROBE,   /* It had just run an instruction of a probe. */
    SAMPLE_REPEAT,  /* There was no time to follow it. Its path is that of the function's last sample that was. */
    /* The value of these is a Metric. */
    SAMPLE_AMOUNT,  /* How much of it the samples stand for. */
    SAMPLE_NUMBER,  /* How many they are. */
    SAMPLE_THREADS, /* Alone: how many threads have had it sampled. */
} SampleWord;

enum { SAMPLE_COLUMN_SHIFT = 32 };

/* Never 0. */
static inline uint64_t sample_node(uint64_t before, uint64_t kind, uint64_t value)
{
    return file_check(FILE_CHECK_SEED, (const uint64_t[]){before, kind, value}, 3 * sizeof value) | 1;
}

/* A BLOCK_MODULE holds this, and then a path that ends in a zero. */
typedef struct {
    uint64_t bytes, modified_ns; /* They tell whether the file is still the same. */
} ModuleRecord;
