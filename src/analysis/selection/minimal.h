/* A few tests that keep the coverage of them all. */
#pragma once

#include "analysis/selection/test_set.h"
#include "model/project/file_filter.h"

/*
 * Chooses tests that run every line and take every outcome that any does, in the files that pass. None of them can be
 * left out, but a smaller set may exist. `names` is null, or the functions that count, as function_hash_name has them.
 */
void choose_minimal_tests(TestChoice *choice, FileFilter files, GHashTable *names);
