#include "cli/runners/suite.h"

#include <errno.h>
#include <glib/gstdio.h>

Suite *suite_new(Run *run, char **command, GError **error)
{
    /* make cannot be given a makefile with a space in its path. */
    char *scratch =
        g_build_filename(strpbrk(g_get_tmp_dir(), " \t$") ? P_tmpdir : g_get_tmp_dir(), "footpath-XXXXXX", NULL);
    if (!g_mkdtemp(scratch)) {
        fail(error, "cannot make %s: %s", scratch, g_strerror(errno));
        g_free(scratch);
        return NULL;
    }
    run->runner = RUNNER_SUITE;
    const Suite suite = {.run = run,
                         .given = command,
                         .command = g_ptr_array_new_null_terminated(0, g_free, true),
                         .scratch = scratch,
                         .runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free),
                         .tests = g_hash_table_new(g_int64_hash, g_int64_equal)};
    for (; *command; command++)
        g_ptr_array_add(suite.command, g_strdup(*command));
    return g_memdup2(&suite, sizeof suite);
}

void suite_free(Suite *suite)
{
    g_autoptr(GDir) scratch = g_dir_open(suite->scratch, 0, NULL);
    for (const char *name = NULL; scratch && (name = g_dir_read_name(scratch));) {
        g_autofree char *path = suite_file(suite, name);
        g_unlink(path);
    }
    g_rmdir(suite->scratch);
    g_free(suite->scratch);
    g_ptr_array_unref(suite->command);
    g_hash_table_unref(suite->tests);
    g_ptr_array_unref(suite->runs);
    g_free(suite);
}

char *suite_file(const Suite *suite, const char *name)
{
    return g_build_filename(suite->scratch, name, NULL);
}

char *suite_take_option(Suite *suite, const char *name)
{
    char *value = NULL;
    GPtrArray *words = suite->command;
    for (guint i = 1; i < words->len;) {
        const char *word = words->pdata[i], *rest = g_str_has_prefix(word, name) ? word + strlen(name) : "-";
        const guint length = *rest == '=' ? 1 : !*rest && i + 1 < words->len ? 2 : 0;
        if (length) {
            g_free(value);
            value = g_strdup(*rest ? rest + 1 : words->pdata[i + 1]);
        }
        g_ptr_array_remove_range(words, i, length);
        i += !length;
    }
    return value;
}

void suite_add_option(Suite *suite, guint index, const char *name, const char *value)
{
    g_ptr_array_insert(suite->command, (gint)index, g_strdup(value));
    g_ptr_array_insert(suite->command, (gint)index, g_strdup(name));
}

Run *suite_add_test(Suite *suite, Runner runner, const char *key, const char *label, const char *folder)
{
    const uint64_t id = run_of_test(suite->run->id, key);
    Run *test = g_hash_table_lookup(suite->tests, &id);
    if (test)
        return test;
    test = run_new(id, label, folder);
    test->started_ns = suite->run->started_ns;
    test->times = 1;
    test->runner = runner;
    test->parent = suite->run->id;
    g_ptr_array_add(suite->runs, test);
    g_hash_table_insert(suite->tests, &test->id, test);
    return test;
}

void test_set_ending(Run *test, Ending ending, uint32_t status)
{
    if (test->status)
        return;
    test->ending = ending;
    test->status = status;
}
