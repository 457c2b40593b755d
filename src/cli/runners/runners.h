/* The test runners that start a process for each test. Each has a file here. */
#pragma once

#include "cli/runners/suite.h"

/* Each runs the command if it is its own, and adds the tests. */
bool ctest_run(Suite *suite, bool output_to_stderr);
bool meson_run(Suite *suite, bool output_to_stderr);

/* These go round any command, since make may be started by a script. */
void automake_prepare(const Suite *suite);
void automake_add_tests(Suite *suite);
