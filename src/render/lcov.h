/* The tracefile that lcov and genhtml read, in a form that both 1.16 and the checks of 2.x accept. */
#pragma once

#include "analysis/coverage/file_counts.h"

/*
 * `files` is an array of FileCounts. lcov 2 refuses a line that ran if none of its branches was taken, so such branches
 * are left out, and counted in `left_out`.
 */
GBytes *lcov_of(const GArray *files, uint64_t *left_out, GError **error);
