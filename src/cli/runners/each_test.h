/* `run --each-test`: has a test runner give each test a run of its own, and learns their names and results from it. */
#pragma once

#include "cli/runners/suite.h"

/* As child_run, after child_set_environment. */
void suite_run(Suite *suite, bool output_to_stderr);

/* As run_record_end. A suite without tests is one labelled run, and the user is told. */
bool suite_record(Suite *suite, const char *folder, GError **error);
