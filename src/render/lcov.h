/* The tracefile that lcov and genhtml read. */
#pragma once

#include "analysis/coverage/file_counts.h"

/*
 * `files` is an array of FileCounts. lcov 2 warns unless each function has its last line, which lcov 1 takes for its
 * name; either form passes lcov 2's checks. One of those refuses a line that ran if none of its branches was taken, so
 * such branches are left out, and counted in `left_out`.
 */
GBytes *lcov_of(const GArray *files, bool with_last_lines, uint64_t *left_out, GError **error);
