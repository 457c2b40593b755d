/* The options that make `cover` a check. */
#pragma once

#include "cli/input/base.h"
#include "render/text/coverage/cover.h"

extern const GOptionEntry threshold_options[];

/* Fails on those that do not fit the other options. Those from the project's settings are dropped instead. */
bool thresholds_settle(const CoverageInput *input, bool is_about_one_path, GError **error);

/* Returns an array of Threshold, and adds a message, for g_free, for each that fails. `baseline` may be null. */
GArray *thresholds_check(const CoverageInput *input, const Coverage *coverage, const Baseline *baseline,
                         GPtrArray *failures);
