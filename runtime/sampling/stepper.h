/*
 * A sample falls in the middle of a path, whose id is not known yet. So the thread goes on one instruction at a time,
 * until it is about to count that path.
 */
#pragma once

#include "sampling/sample.h"

enum { MOST_FUSIONS = 4, RECALLED_PATHS = 128 };

/* The words that tell of one sample's path. */
typedef struct {
    const CodeScope *scope;
    unsigned count;
    struct {
        SampleWord kind;
        uint64_t value;
    } words[MOST_FUSIONS + 2];
} PathWords;

typedef struct {
    Sample sample;
    const ThreadRecorder *recorder;
    CodePlace own, now; /* Where the sample fell, and where the thread is. */
    const CodeRun *run; /* Null without a table, and so is the scope of `path`. */
    PathWords path;
    unsigned inlining; /* How many functions that scope is inlined in. */
    uintptr_t start;
    bool is_in_probe, is_repeat;
    unsigned steps, steps_in_calls, spare_steps;
    int depth;      /* Of calls since the sample. */
    Cell prefix[2]; /* What the function wrote before its last call, or zeros. */

    PathWords recalled[RECALLED_PATHS]; /* These outlast a sample. */
} Stepper;

/* Writes where the thread is. Returns whether stepping could tell more. It is then allowed `spare_steps` in callees. */
bool stepper_begin(Stepper *stepper, const ThreadRecorder *recorder, GrowingTable *table, const void *context,
                   unsigned spare_steps);

/* Looks at the next instruction. Returns false once the sample is complete. */
bool stepper_goes_on(Stepper *stepper, const void *context);

/* These complete it early: with what is known, or with the path that was last followed there, if there is one. */
void stepper_give_up(Stepper *stepper);
bool stepper_repeat(Stepper *stepper);

/* Counts it, once it is complete. */
void stepper_end(Stepper *stepper, Metric metric, uint64_t amount);
