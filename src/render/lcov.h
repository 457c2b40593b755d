/* lcov's tracefile format, as geninfo(1) describes it. */
#pragma once

#include "analysis/coverage/file_counts.h"

/* Returns null if some file's path has a line break, which the format cannot hold. */
GBytes *lcov_of(const GArray *files, GError **error);
