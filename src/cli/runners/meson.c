/* Meson starts each test through a wrapper of ours. Its log then gives the names and the results. */
#include "cli/runners/runners.h"

#include "base/file_names.h"
#include "base/keywords.h"
#include "cli/command.h"
#include "cli/process/child.h"
#include "cli/runners/starts.h"
#include "render/json/json.h"

#include <json-c/json_tokener.h>
#include <json-c/linkhash.h>
#include <math.h>

#define WRAPPER_NAME "footpath-test"

enum { WRAPPER_WORDS = 2 };

static const char *text_in(Json *object, const char *key)
{
    const char *text = json_object_get_string(json_object_object_get(object, key));
    return text ? text : "";
}

static uint64_t hash_of_command(Json *words)
{
    uint64_t hash = 0;
    for (size_t i = WRAPPER_WORDS; json_object_is_type(words, json_type_array) && i < json_object_array_length(words);
         i++)
        hash = hash_with_word(hash, json_object_get_string(json_object_array_get_idx(words, i)));
    return hash;
}

static uint64_t hash_of_environment(Json *variables)
{
    uint64_t hash = 0;
    const struct lh_table *table = json_object_get_object(variables);
    for (const struct lh_entry *entry = table ? lh_table_head(table) : NULL; entry; entry = lh_entry_next(entry)) {
        g_autofree char *text = g_strconcat(lh_entry_k(entry), "=", text_in(variables, lh_entry_k(entry)), NULL);
        hash = hash_with_entry(hash, text);
    }
    return hash;
}

/* Of the starts with the same command: one with the same environment, and of those the nearest in time. */
static TestStart *take_start(GHashTable *by_command, Json *entry)
{
    GPtrArray *starts =
        g_hash_table_lookup(by_command, GSIZE_TO_POINTER(hash_of_command(json_object_object_get(entry, "command"))));
    const uint64_t environment = hash_of_environment(json_object_object_get(entry, "env"));
    const double time = json_object_get_double(json_object_object_get(entry, "starttime"));
    guint best = 0;
    double least = INFINITY;
    for (guint i = 0; starts && i < starts->len; i++) {
        const TestStart *start = starts->pdata[i];
        const double distance =
            fabs((double)start->time_ns / 1e9 - time) + (start->environment == environment ? 0 : 1e6);
        best = distance < least ? i : best;
        least = MIN(least, distance);
    }
    return starts && starts->len ? g_ptr_array_steal_index(starts, best) : NULL;
}

static GHashTable *read_names(const char *build)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    static const char *const lists[] = {"intro-tests.json", "intro-benchmarks.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *path = g_build_filename(build, "meson-info", lists[i], NULL), *text = NULL;
        g_autoptr(Json) tests = g_file_get_contents(path, &text, NULL, NULL) ? json_tokener_parse(text) : NULL;
        for (size_t j = 0; json_object_is_type(tests, json_type_array) && j < json_object_array_length(tests); j++)
            g_hash_table_add(names, g_strdup(text_in(json_object_array_get_idx(tests, j), "name")));
    }
    return names;
}

/* The log puts the project and the suites first, in a form that differs between versions. */
static const char *name_in(const char *title, GHashTable *names)
{
    for (const char *rest = title; *rest; rest++)
        if ((rest == title || strchr(": ", rest[-1])) && g_hash_table_contains(names, rest))
            return rest;
    return title;
}

static void add_test(Suite *suite, const char *build, Json *entry, const TestStart *start, GHashTable *names)
{
    Run *test = suite_add_test(suite, RUNNER_MESON, start->key, name_in(text_in(entry, "name"), names), build);
    const int code = json_object_get_int(json_object_object_get(entry, "returncode"));
    test->started_ns = start->time_ns;
    if (IS_ONE_OF(text_in(entry, "result"), "OK", "SKIP", "EXPECTEDFAIL", "IGNORED"))
        test_set_ending(test, ENDED_BY_EXIT, 0);
    else
        test_set_ending(test, code < 0 ? ENDED_BY_SIGNAL : ENDED_BY_EXIT, (uint32_t)MAX(ABS(code), 1));
}

static void add_tests(Suite *suite, const char *build, TestStart *starts, size_t count, const char *log)
{
    g_autoptr(GHashTable) names = read_names(build),
                          by_command = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (TestStart *start = starts; start < starts + count; start++) {
        if (!g_hash_table_contains(by_command, GSIZE_TO_POINTER(start->command)))
            g_hash_table_insert(by_command, GSIZE_TO_POINTER(start->command), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_command, GSIZE_TO_POINTER(start->command)), start);
    }
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(log, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autoptr(Json) entry = json_tokener_parse(*line);
        const TestStart *start = entry ? take_start(by_command, entry) : NULL;
        if (start)
            add_test(suite, build, entry, start, names);
    }
    /* One that the log lacks, as when Meson is killed, keeps its counts apart. */
    for (const TestStart *start = starts; start < starts + count; start++)
        suite_add_test(suite, RUNNER_MESON, start->key, "(not in Meson's log)", build);
}

/* Meson names its logs after the wrapper, and CI looks for them under their usual names. */
static void copy_logs(const char *own, const char *usual)
{
    static const char *const endings[] = {".json", ".junit.xml", ".txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *from = g_strconcat(own, endings[i], NULL), *to = g_strconcat(usual, endings[i], NULL),
                        *text = NULL;
        gsize size = 0;
        if (g_file_get_contents(from, &text, &size, NULL))
            g_file_set_contents_full(to, text, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL);
    }
}

static const char *value_of(char **words, const char *name, const char *otherwise)
{
    for (; *words; words++) {
        const char *rest = g_str_has_prefix(*words, name) ? *words + strlen(name) : NULL;
        if (rest && (!*rest ? words[1] != NULL : *rest == '=' || name[1] != '-'))
            otherwise = !*rest ? words[1] : rest + (*rest == '=');
    }
    return otherwise;
}

static char *usual_log_name(const Suite *suite, const char *wrapper)
{
    g_auto(GStrv) words = NULL;
    g_autofree char *own = wrapper && g_shell_parse_argv(wrapper, NULL, &words, NULL)
                               ? g_path_get_basename(words[0])
                               : g_strdup(value_of(suite->given, "--setup", NULL));
    return g_strjoin("-", value_of(suite->given, "--logbase", "testlog"), own ? g_strdelimit(own, ": ", '_') : NULL,
                     NULL);
}

bool meson_run(Suite *suite, bool output_to_stderr)
{
    g_autofree char *program = g_path_get_basename(suite->given[0]);
    if (!IS_ONE_OF(program, "meson", "meson.py") || g_strcmp0(suite->given[1], "test") ||
        g_strv_contains((const char *const *)suite->given, "--list"))
        return false;
    g_autofree char *users = suite_take_option(suite, "--wrapper"), *list = suite_file(suite, "starts"),
                    *wrapper = file_beside_program(LIBRARY_FROM_BINARY "/" WRAPPER_NAME),
                    *quoted_wrapper = g_shell_quote(wrapper), *quoted_list = g_shell_quote(list),
                    *both = g_strjoin(" ", quoted_wrapper, quoted_list, users, NULL);
    suite_add_option(suite, 2, "--wrapper", both);
    child_run((char **)suite->command->pdata, output_to_stderr, NULL, suite->run);

    g_autofree TestStart *starts = NULL;
    gsize size = 0;
    if (!g_file_get_contents(list, (char **)&starts, &size, NULL)) {
        const bool may_conflict = suite->run->ending == ENDED_BY_EXIT && suite->run->status == 1;
        if (may_conflict)
            say("Meson started no test, as when a setup has a wrapper of its own; running it again as it was given");
        return !may_conflict;
    }
    g_autofree char *build = file_resolve(value_of(suite->given, "-C", ".")),
                    *usual_name = usual_log_name(suite, users),
                    *usual = g_build_filename(build, "meson-logs", usual_name, NULL),
                    *own = g_strdup_printf("%s/meson-logs/%s-" WRAPPER_NAME, build,
                                           value_of(suite->given, "--logbase", "testlog")),
                    *log = g_strconcat(own, ".json", NULL);
    add_tests(suite, build, starts, size / sizeof *starts, log);
    copy_logs(own, usual);
    return true;
}
