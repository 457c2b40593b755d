/* `run --each-test`: has a test runner give each test a run of its own, and learns their names and results from it. */
#pragma once

#include "model/profile/profile.h"

typedef struct Suite Suite;

/* `run` must outlive the result, and becomes the suite's. */
Suite *suite_new(Run *run, char **command, GError **error);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* As child_run, after child_set_environment. */
void suite_run(Suite *suite, bool output_to_stderr);

/* As run_record_end. A suite without tests is one labelled run, and the user is told. */
bool suite_record(Suite *suite, const char *folder, GError **error);
