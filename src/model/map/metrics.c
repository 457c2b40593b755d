#include "model/map/metrics.h"

const char *const metric_names[METRIC_COUNT + 1] = {METRIC_NAMES, "work"};
