/* How did a process get to where it is? */
#pragma once

#include "model/map/path.h"
#include "model/profile/profile.h"

typedef struct {
    const Function *function; /* Of the build that ran, whatever has been built since. */
    const Step *step;         /* Where it was last seen. */
    Path path;                /* How it got there. Its `edges` are null if its next path had not begun. */
} Activation;

typedef struct {
    uint32_t id;
    bool truncated;
    bool is_suspended;   /* It is a further stack of the thread before it, as of a fibre. */
    bool has_faulted;    /* It got the signal. */
    GArray *activations; /* Innermost first. */
} ThreadTrace;

typedef struct {
    const Process *process;
    uint32_t signal; /* 0 if nobody saw one. */
    GArray *threads; /* Of ThreadTrace; the main thread first. */
} Backtrace;

Backtrace *backtrace_new(const Profile *profile, const Process *process);
void backtrace_free(Backtrace *backtrace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backtrace, backtrace_free)

/* The processes that have frames, most wanted first: the running and the dead, newest first, then those that exited. */
GPtrArray *processes_by_interest(const Profile *profile);
