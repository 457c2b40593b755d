/* What text and JSON both say of a choice of tests. */
#pragma once

#include "analysis/selection/impact.h"

extern const char *const runner_names[RUNNER_COUNT];
extern const char *const cause_names[CAUSE_COUNT];

/* A sentence without its capital and its full stop, for g_free. */
char *reason_text(const Reason *reason);

/* Whether the data has tests of this runner, and it takes a filter. */
bool runner_has_filter(const TestSet *set, Runner runner);

/*
 * The arguments that make a runner run the choice, quoted for a shell: a string for each time that it must be started.
 * There are none if none of its tests is chosen.
 */
GPtrArray *filter_arguments(const TestChoice *choice, Runner runner);
