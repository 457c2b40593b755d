/*
 * When each part of a thread's trace would run under one strategy. The trace is read once, in its own order, so a call
 * is spawned at its return: the time then goes back to where the call began. A squashed continuation runs again just
 * as it did, so it is moved to a later time with all that it has spawned, and not simulated again.
 */
#pragma once

#include "analysis/speculation/speculation.h"

/* A moment is a count of entries and returns. It says which calls were open when something was written. */
typedef uint64_t SimulatedTime;

typedef struct {
    SimulatedTime entered;
    uint64_t depth, clock;
    const Function *function;
    const MemorySite *pending; /* The call that it is making; null once its own code has logged something else. */
    int64_t starts[STRATEGY_COUNT];
} OpenCall;

typedef struct {
    Strategy strategy;
    const SpeculativeMachine *machine;
    GArray *open;    /* Of OpenCall, outermost first. All strategies share it. */
    GArray *running; /* The calls whose continuations may still conflict with them, in order. */
    guint tidy_length;
    int64_t lead;    /* The time, less the trace's clock. */
    int64_t horizon; /* No call is running after this. */
    StrategyTotals *totals;
    SpawnSite *latest; /* To have been spawned. */
} Schedule;

/* The clock is too coarse to trust a shorter overlap, so a read this soon after a spawn conflicts in any case. */
enum { SHORTEST_OVERLAP = 100 };

Schedule schedule_new(Strategy strategy, const SpeculativeMachine *machine, GArray *open, StrategyTotals *totals);

/* Spawns a call that has just returned, and is no longer open, if there is a core for its continuation. */
void schedule_spawn(Schedule *schedule, const OpenCall *call, SimulatedTime now, uint64_t clock, SpawnSite *site);

/* Something that was written at that moment is read. Returns the site whose spawn that squashes, or null. */
SpawnSite *schedule_read(Schedule *schedule, SimulatedTime written, uint64_t clock);

/* Code without probes is called beside all that is running. */
void schedule_note_unknown(const Schedule *schedule, uint64_t clock, const char *name);

/* Waits for what is running, adds the time to the totals, and frees it. */
void schedule_finish(Schedule *schedule, uint64_t clock);
