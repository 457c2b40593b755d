/* What is known of the frame, and of the counters, at each statement of the current function that may change either. */
#pragma once

#include "gcc/probes/placeholders.h"

/* A set of a frame's cells. The last bit stands for all from there on. */
typedef uint64_t CellSet;

static inline CellSet cell_set_of(unsigned cell)
{
    return UINT64_C(1) << MIN(cell, 63);
}

typedef struct {
    unsigned depth;   /* How many cells are taken. */
    CellSet shown;    /* These surely hold what they should. */
    CellSet may_hold; /* These may hold a site. */
    bool is_pushed, may_be_pushed;
} FrameFacts;

typedef struct {
    GccStatement statement;
    const Probe *probe; /* Null for a call, and for a PROBE_PUSH, which has the same effect. */
    FrameFacts before, after;
    unsigned cell;       /* The first of the probe's function. */
    bool needs_counters; /* They are to be looked up before it. */
} FrameEvent;

typedef struct {
    GArray *events; /* Of FrameEvent. */
    unsigned cell_count;
    FrameFacts *at_starts;    /* By the index of each block, for g_free. */
    GPtrArray *early_lookups; /* The blocks at whose end the counters are to be looked up. */
} FramePlan;

/* `stays` is the set of the unit's functions that surely come back on the same thread, in the same process. */
FramePlan frame_plan_of(GHashTable *stays);

/* Whether the frame must be up to date after it. */
bool frame_event_shows(const FrameEvent *event);
