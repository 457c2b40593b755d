/* Tells a project's own code from its tests, their frameworks, and what it has vendored. It goes by names. */
#pragma once

#include "model/project/project.h"

/* The set of the files, among those of a project's functions, that are not its own code. */
GHashTable *test_files_of(const GPtrArray *functions);

/* Whether it is in one of those, or is the body of a framework's test. */
bool is_test_code(GHashTable *test_files, const Function *function);
