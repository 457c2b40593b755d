/* Tells a project's own code from its tests, their frameworks, and what it has vendored. It goes by names. */
#pragma once

#include "model/project/project.h"

/* By interned path, for the files that are not a project's own code: whether they hold its tests, or their framework.
 */
GHashTable *test_files_of(const Profile *profile);

/* Of a test of GoogleTest's or Catch2's. */
bool is_test_body(const Function *function);

/* Whether it is in one of those files, or is such a body. */
bool is_test_code(GHashTable *test_files, const Function *function);

/* The same, without examples, benchmarks and vendored code. */
bool is_part_of_tests(GHashTable *test_files, const Function *function);
