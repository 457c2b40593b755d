/* Refuses data that does not hold what a command needs. */
#pragma once

#include "model/project/project.h"

/* `needs` are DataFlags, and `name` is what messages call the data. If only a part lacks them, it says so and goes on.
 */
bool needs_check(unsigned needs, const Project *project, const char *name, GError **error);

#define WEIGHT_NAMES "work|time|cache-misses|mispredictions"

/* Reads the value of --by, which may be null. Fails unless the project has that measure. */
bool input_choose_weight(const Project *project, const char *name, Metric *by, GError **error);
