/* What can be measured along paths. */
#pragma once

/* The values are stored in slots and archives. Time is in nanoseconds. */
typedef enum {
    METRIC_TIME,
    METRIC_CACHE_MISSES,
    METRIC_MISPREDICTIONS,
    METRIC_COUNT,
    METRIC_NONE = METRIC_COUNT
} Metric;

/* Costs are stored times this, since what a probe itself costs is no whole number. */
enum { COST_SCALE = 16 };

/* As options have them. */
#define METRIC_NAMES "time", "cache-misses", "mispredictions"
