/*
 * A sample falls in the middle of a path, whose id is not known yet. So the thread goes on one instruction at a time,
 * until it is about to count that path.
 */
#pragma once

#include "sampling/sample.h"

typedef struct {
    Sample sample;
    const ThreadRecorder *recorder;
    CodePlace own, now; /* Where the sample fell, and where the thread is. */
    const CodeRun *run; /* These two are null without a table. */
    const CodeScope *scope;
    unsigned inlining; /* How many functions that one is inlined in. */
    uintptr_t start;
    unsigned steps, steps_in_calls, spare_steps, fusions;
    int depth;      /* Of calls since the sample. */
    Cell prefix[2]; /* What the function wrote before its last call, or zeros. */
} Stepper;

/*
 * Writes where the thread is. Returns whether stepping could tell more. It is then allowed `spare_steps` in callees.
 * Either way, the sample is the caller's to end.
 */
bool stepper_begin(Stepper *stepper, const ThreadRecorder *recorder, GrowingTable *table, const void *context,
                   unsigned spare_steps);

/* Looks at the next instruction. Returns false once the sample is complete. */
bool stepper_goes_on(Stepper *stepper, const void *context);

/* Completes it early. */
void stepper_give_up(Stepper *stepper);
