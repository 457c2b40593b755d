/* A thread that is being traced. */
#pragma once

#include "capture/traps/space.h"

/* As the kernel has it. */
typedef struct {
    uint64_t handler, flags, restorer, mask;
} SignalAction;

/* A system call that an ignored signal has ended, and that is being made again. */
typedef struct {
    enum { CALL_NOT_RESUMED, CALL_REWOUND, CALL_ENTERED } stage;
    SystemCall first; /* As the program made it, with the result so far. */
    bool has_mask;
    uint64_t mask; /* The thread's own, while more are blocked. */
} ResumedCall;

typedef struct {
    Tracee tracee;
    ResumedCall call;
    TracedSpace *space;   /* Null until it has become the command, or its parent has told of it. */
    SignalAction *action; /* Counted: what its process has asked for on SIGILL. */
    bool is_announced, has_stopped;
    int status_file; /* In /proc, or -1. */

    uint64_t retried;    /* The address of the last SIGILL that may have come from a trap that had just gone. */
    uint64_t retried_at; /* What space_text_changes said then. */
    TrapSite *new_block; /* If its last trap was the first of a block. */
} TracedTask;
