/* The --footpath- options that choose what kind of probes a build gets. The wrappers check them; the plugin obeys. */
#pragma once

#include "abi/metrics.h"
#include "model/error.h"
#include "model/scheme.h"
#include "model/trace/plan.h"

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
    TECHNIQUE_COUNT,
} Technique;

extern const char *const technique_names[TECHNIQUE_COUNT];

typedef struct {
    Mode mode;
    const char *mode_name;
    const char *profile; /* Interned; or null. */
    Metric metric;       /* METRIC_NONE if no cost is measured. */

    Logging logging;
    bool is_flight_recorder;
    const char *traced; /* An option that only the trace mode takes; or null. */

    bool is_off[TECHNIQUE_COUNT];
    double cold_share;    /* Of an edge in its branch. */
    double cold_limit;    /* Of an edge in all the paths that ran. */
    double obvious_share; /* Of a routine's or a loop's hottest path. */
    double loop_turns;
    const char *tuned; /* An option that only the targeted mode takes; or null. */

    bool counts_callees;
    double growth;         /* The share of its size that copies may add to a unit. */
    const char *optimized; /* An option that only the optimize mode takes; or null. */
} Settings;

extern const Settings default_settings;
/* The last is what paths are weighed by if nothing was measured. */
extern const char *const metric_names[METRIC_COUNT + 1];

/* `option` is as in "mode=edges". Errors give the cause alone. */
bool settings_read(Settings *settings, const char *option, GError **error);

/* Whether they make sense together. */
bool settings_check(const Settings *settings, GError **error);

/* Sets the index of `word` among `names`. Fails with a message that lists them. */
bool choose_name(const char *word, const char *const *names, unsigned count, unsigned *index, GError **error);
