/* What options and reports call each Metric. */
#pragma once

#include "abi/metrics.h"

/* The last is what paths are weighed by if nothing was measured. */
extern const char *const metric_names[METRIC_COUNT + 1];
