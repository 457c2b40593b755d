/* What the code for each test runner shares. */
#pragma once

#include "cli/runners/suite.h"

struct Suite {
    Run *run;
    char **given;       /* The command as the user wrote it. */
    GPtrArray *command; /* As it will be run; null-terminated. */
    char *scratch;      /* A folder that is removed at the end. */
    GPtrArray *runs;    /* Its runner's tests. */
    GHashTable *tests;  /* Those tests by their ids. */
};

/* Each runs the command if it is its own, and adds the tests. */
bool ctest_run(Suite *suite, bool output_to_stderr);
bool meson_run(Suite *suite, bool output_to_stderr);

/* These go round any command, since make may be started by a script. */
void automake_prepare(const Suite *suite);
void automake_add_tests(Suite *suite);

/* `key` is what TEST_VARIABLE was. A test that has run twice is one, and has failed if either did. */
Run *suite_add_test(Suite *suite, Runner runner, const char *key, const char *label, const char *folder);
void test_set_ending(Run *test, Ending ending, uint32_t status);

/* For g_free. */
char *suite_file(const Suite *suite, const char *name);

/* Removes each NAME VALUE or NAME=VALUE from the command. Returns the last value, for g_free, or null. */
char *suite_take_option(Suite *suite, const char *name);

/* Puts NAME VALUE into the command, at this index. */
void suite_add_option(Suite *suite, guint index, const char *name, const char *value);
