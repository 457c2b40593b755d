/* The command of `run --each-test`, and the tests that its runner has been seen to start. */
#pragma once

#include "model/profile/profile.h"

typedef struct {
    Run *run;
    char **given;       /* The command as the user wrote it. */
    GPtrArray *command; /* As it will be run; null-terminated. */
    char *scratch;      /* A folder that is removed at the end. */
    GPtrArray *runs;    /* Its runner's tests. */
    GHashTable *tests;  /* Those tests by their ids. */
} Suite;

/* `run` must outlive the result, and becomes the suite's. */
Suite *suite_new(Run *run, char **command, GError **error);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* `key` is what TEST_VARIABLE was. A test that has run twice is one, and has failed if either did. */
Run *suite_add_test(Suite *suite, Runner runner, const char *key, const char *label, const char *folder);
void test_set_ending(Run *test, Ending ending, uint32_t status);

/* For g_free. */
char *suite_file(const Suite *suite, const char *name);

/* Removes each NAME VALUE or NAME=VALUE from the command. Returns the last value, for g_free, or null. */
char *suite_take_option(Suite *suite, const char *name);

/* Puts NAME VALUE into the command, at this index. */
void suite_add_option(Suite *suite, guint index, const char *name, const char *value);
