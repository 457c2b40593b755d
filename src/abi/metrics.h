/* What can be sampled. */
#pragma once

/* The values are stored in slots and archives. Time is in nanoseconds. */
typedef enum {
    METRIC_TIME,
    METRIC_CACHE_MISSES,
    METRIC_MISPREDICTIONS,
    METRIC_PAGE_FAULTS,
    METRIC_COUNT,
    METRIC_NONE = METRIC_COUNT
} Metric;

/* A path's costs are kept times this. */
enum { COST_SCALE = 16 };

/* As options have them. */
#define METRIC_NAMES "time", "cache-misses", "mispredictions", "page-faults"
