#include "cli/runners/each_test.h"

#include "cli/command.h"
#include "cli/process/child.h"
#include "cli/runners/runners.h"
#include "format/run_records.h"

void suite_run(Suite *suite, bool output_to_stderr)
{
    if (ctest_run(suite, output_to_stderr) || meson_run(suite, output_to_stderr))
        return;
    automake_prepare(suite);
    child_run(suite->given, output_to_stderr, NULL, suite->run);
    automake_add_tests(suite);
}

bool suite_record(Suite *suite, const char *folder, GError **error)
{
    Run *run = suite->run;
    if (suite->runs->len || run_has_tests_inside(folder, run)) {
        g_ptr_array_insert(suite->runs, 0, run_copy(run));
        return run_record_end_suite(folder, suite->runs, error);
    }
    if (!*run->label) {
        g_free(run->label);
        run->label = g_path_get_basename(suite->given[0]);
    }
    say("no test was seen to begin, so all that ran is one run, labelled %s\n"
        "--each-test knows ctest and meson test as the command itself, Automake's make check, and GoogleTest and\n"
        "Catch2 tests that the wrappers have compiled. Any other harness can include <footpath.h>, and call\n"
        "footpath_test_begin(name) and footpath_test_end(passed).",
        run->label);
    return run_record_end(folder, run, suite->given[0], error);
}
