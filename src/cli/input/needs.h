/* Refuses data that does not hold what a command needs. */
#pragma once

#include "model/project/project.h"

/* `needs` are DataFlags, and `name` is what messages call the data. If only a part lacks them, it says so and goes on.
 */
bool needs_check(unsigned needs, const Project *project, const char *name, GError **error);

#define WEIGHT_NAMES "work|time|cache-misses|mispredictions|page-faults"

/*
 * Reads the value of --by. Null means time if the project has it, and otherwise work. Fails unless the project has the
 * measure. With too few samples of it, it says so and chooses work.
 */
bool input_choose_weight(const Project *project, const char *name, Metric *by, GError **error);

/* The same, however few the samples. Null means work. */
bool input_find_weight(const Project *project, const char *name, Metric *by, GError **error);

/* Says so if it is. */
bool input_is_too_short(const Project *project, Metric by);
