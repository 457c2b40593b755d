/* What a sampled thread keeps, and what it does when a signal of ours comes. */
#pragma once

#include "sampling/sources.h"
#include "sampling/stepper.h"
#include "system.h"

enum { SIGNAL_STACK_BYTES = 256 << 10 };

/* It stays with its recorder. */
typedef struct Sampler {
    struct Sampler *next;
    ThreadRecorder *recorder;
    _Atomic uint32_t thread; /* 0 while none is sampled with it. */
    SampleSources sources;
    GrowingTable table;
    char *signal_stack;  /* A fibre may have no room for a signal's frame. */
    stack_t small_stack; /* The program's, if it is too small to share; otherwise one that is disabled. */

    uint64_t clock; /* The thread's processor time when its last sample of that was done; 0 before the first. */
    uint64_t owed[METRIC_COUNT]; /* What has happened since the last sample. */
    int64_t credit;              /* The nanoseconds that sampling may yet take. */
    uint64_t spent;              /* What it has taken since `clock`. */

    /* The sample in hand. */
    Stepper stepper;
    Metric metric;
    uint64_t began;
    bool is_stepping;
    SignalSet mask; /* The thread's own, while it is stepped. */

    /* For the thread that samples waits. */
    Sample wait;
    uint64_t wait_clock;
} Sampler;

/* Every one that has been made. */
extern Sampler *_Atomic samplers;

/* The handler of SIGTRAP that calls sampler_take_signal. */
extern _Atomic uintptr_t sampler_trap_handler;

typedef enum {
    SIGNAL_OF_PROGRAM,
    SIGNAL_TAKEN,
    SIGNAL_WHILE_STEPPING, /* It is the program's. Stepping has ended, and it must come again under the true mask. */
} SignalOwner;

/* The handler must run on the signal stack, with every signal blocked but SIGBUS and SIGSYS. */
SignalOwner sampler_take_signal(const siginfo_t *details, void *context);
