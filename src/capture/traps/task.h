/* A thread that is being traced. */
#pragma once

#include "capture/traps/space.h"

/* As the kernel has it. */
typedef struct {
    uint64_t handler, flags, restorer, mask;
} SignalAction;

typedef struct {
    Tracee tracee;
    TracedSpace *space;       /* Null until it has become the command, or its parent has told of it. */
    TracedSpace *forked_from; /* Until its first stop. */
    SignalAction *action;     /* Counted: what its process has asked for on SIGILL. */
    bool is_announced, has_stopped;
    int status_file; /* In /proc, or -1. */

    uint64_t retried;    /* The address of the last SIGILL that may have come from a trap that had just gone. */
    TrapSite *new_block; /* If its last trap was the first of a block. */
} TracedTask;
