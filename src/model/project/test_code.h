/* Tells a project's own code from its tests, their frameworks, and what it has vendored. It goes by names. */
#pragma once

#include "model/project/project.h"

/* The set of the files, among those of a project's functions, that are not its own code. */
GHashTable *test_files_of(const GPtrArray *functions);

/* Of a test of GoogleTest's or Catch2's. */
bool is_test_body(const Function *function);

/* Whether it is in one of those files, or is such a body. */
bool is_test_code(GHashTable *test_files, const Function *function);
