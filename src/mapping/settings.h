/* The --footpath- options that choose what kind of probes a build gets. The wrappers check them; the plugin obeys. */
#pragma once

#include "model/map/metrics.h"
#include "model/map/modes.h"
#include "model/map/trace_plan.h"

typedef enum {
    /* Of the targeted mode. */
    TECHNIQUE_COLD,
    TECHNIQUE_ROUTINES,
    TECHNIQUE_LOOPS,
    TECHNIQUE_PLACEMENT,
    /* Of the optimize mode. */
    TECHNIQUE_SUPERBLOCKS,
    TECHNIQUE_HYPERBLOCKS,
    TECHNIQUE_SEPARATION,
    TECHNIQUE_CONSTANTS,
    TECHNIQUE_DEAD_CODE,
    TECHNIQUE_CALLEES,
    TECHNIQUE_SIZES,
    TECHNIQUE_CONTEXTS,
    TECHNIQUE_LAYOUT,
    /* Of every mode that counts. */
    TECHNIQUE_REGISTERS,
    TECHNIQUE_SHARED_COUNTS,
    TECHNIQUE_LATE_FRAMES,
    TECHNIQUE_FAULT_TABLE,
    TECHNIQUE_COUNT,
} Technique;

/* In bytes: a line of the cache. Hot functions and loops start on one, so that each turn fetches as few as it can. */
#define HOT_CODE_ALIGNMENT 64

extern const char *const technique_names[TECHNIQUE_COUNT];

typedef struct {
    Mode mode;
    const char *profile; /* Interned; or null. */
    Metric metric;       /* METRIC_NONE if no cost is measured. */

    Logging logging;
    bool is_flight_recorder;

    bool is_off[TECHNIQUE_COUNT];
    double cold_share;    /* Of an edge in its branch. */
    double cold_limit;    /* Of an edge in all the paths that ran. */
    double obvious_share; /* Of a routine's or a loop's hottest path. */
    double loop_turns;

    bool counts_callees;
    double growth; /* The share of its size that copies may add to a unit. */

    const char *own_options[MODE_COUNT]; /* For each mode, one that was given and that only it takes; or null. */
} Settings;

extern const Settings default_settings;

/* `option` is as in "mode=edges". Errors give the cause alone. */
bool settings_read(Settings *settings, const char *option, GError **error);

/* Whether they make sense together. */
bool settings_check(const Settings *settings, GError **error);

bool settings_align_loops(const Settings *settings);

/* A flight recorder drops most of its trace, so it keeps frames and counts paths as well. */
static inline unsigned settings_build_flags(const Settings *settings)
{
    return mode_info(settings->mode)->builds | (settings->is_flight_recorder ? BUILDS_FRAMES : 0);
}
