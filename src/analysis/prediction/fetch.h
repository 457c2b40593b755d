/* Turns a thread's events into the blocks of straight code that lie between them, for a trace cache. */
#pragma once

#include "analysis/prediction/branches.h"
#include "analysis/prediction/trace_cache.h"

/* Code from some place up to its function's next decision, loop turn or return, unless a call comes first. */
typedef struct {
    uint64_t name; /* The same in every run, and wherever the source is. */
    uint32_t instructions;
} FetchRun;

/* What an event means to fetching. */
typedef struct {
    FetchRun next;
    FetchRun after_call; /* The part of the caller's run that waits for the return. */
    EventKind kind;
    bool is_branch;   /* A two-way one. */
    bool is_indirect; /* Its target is not in the code, so a line ends with it. */
} FetchTransfer;

/* Not for a decision that has no BranchOutcome: fetch runs go straight through those. */
FetchTransfer transfer_of(const Event *event);

typedef struct {
    TraceCache cache;
    FetchRun current;
    FetchRun *waiting; /* One for each frame. */
    size_t depth, capacity;
} Fetcher;

Fetcher fetcher_new(CacheSizes sizes, CacheCounts *counts);

/* Looks up the last line, and frees the rest. */
void fetcher_finish(Fetcher *fetcher);

/* For all but decisions and loop turns. */
void fetcher_change_frame(Fetcher *fetcher, const FetchTransfer *transfer);

static inline void fetcher_follow(Fetcher *fetcher, const FetchTransfer *transfer)
{
    if (transfer->kind != EVENT_DECISION && transfer->kind != EVENT_TURN) {
        fetcher_change_frame(fetcher, transfer);
        return;
    }
    trace_cache_add_block(&fetcher->cache, fetcher->current.name, fetcher->current.instructions);
    if (transfer->is_branch)
        trace_cache_add_branch(&fetcher->cache);
    else if (transfer->is_indirect)
        trace_cache_end_line(&fetcher->cache);
    fetcher->current = transfer->next;
}
