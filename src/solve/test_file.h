/* A source file of tests for one unit. It includes that unit's source, and so can call static functions. */
#pragma once

#include "model/profile/verdicts.h"
#include "solve/machine/code.h"

typedef struct {
    const Function *function;
    const SolverResult *solved;
} GeneratedTest;

/* `tests` is an array of GeneratedTest. Returns null if C cannot name the unit's source in an #include. */
GBytes *test_file_of(const Code *code, const GArray *tests, char *const *input_functions, GError **error);

/* Whether test_file_of wrote this, so that it may be replaced. */
bool is_test_file(GBytes *text);
