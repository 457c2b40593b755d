/* Automake makes a NAME.log for each test. A makefile that every make reads first tells those recipes apart. */
#include "cli/runners/runners.h"

#define LIST_VARIABLE VARIABLE_PREFIX "TEST_LIST"

/* A project may look for itself in MAKEFILE_LIST. Older makes pass the variable on to prerequisites too. */
static const char makefile[] =
    "MAKEFILE_LIST :=\n"
    "%.log: export " TEST_VARIABLE " = $(and $(am__check_pre),$(filter %.log,$@),$(filter-out $(TEST_SUITE_LOG),$@),"
    "$(file >>$(" LIST_VARIABLE "),$(CURDIR)\t$@\t$(patsubst $(srcdir)/%,%,$<))$(CURDIR)/$@)\n";

void automake_prepare(const Suite *suite)
{
    g_autofree char *path = suite_file(suite, "tests.mk"), *list = suite_file(suite, "tests"),
                    *makefiles = g_strjoin(" ", path, g_getenv("MAKEFILES"), NULL);
    g_file_set_contents_full(path, makefile, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    g_setenv("MAKEFILES", makefiles, true);
    g_setenv(LIST_VARIABLE, list, true);
}

static void add_test(Suite *suite, const char *folder, const char *log, const char *name)
{
    g_autofree char *key = g_strconcat(folder, "/", log, NULL),
                    *path = g_strdup_printf("%.*strs", (int)(strlen(key) - strlen("log")), key), *results = NULL;
    Run *test = suite_add_test(suite, RUNNER_AUTOMAKE, key, name, folder);
    const bool has_ended = g_file_get_contents(path, &results, NULL, NULL) && strstr(results, ":test-result:");
    const bool has_failed = !has_ended || g_regex_match_simple("^\\s*:test-result:\\s*(FAIL|XPASS|ERROR)", results,
                                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    test_set_ending(test, ENDED_BY_EXIT, has_failed);
}

void automake_add_tests(Suite *suite)
{
    g_autofree char *path = suite_file(suite, "tests"), *list = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(path, &list, NULL, NULL) ? list : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        if (g_strv_length(fields) == 3 && *fields[2])
            add_test(suite, fields[0], fields[1], fields[2]);
    }
}
