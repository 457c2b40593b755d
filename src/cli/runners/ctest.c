/* CTest is started in a folder of ours, which includes the build's tests and adds a variable to each. */
#include "cli/runners/runners.h"

#include "base/keywords.h"
#include "cli/command.h"
#include "cli/process/child.h"

#include <json.h>
#include <unistd.h>

#define OWN_FOLDER "CMakeFiles/footpath-tests"

/* As a quoted argument of CMake's. `specials` are what a backslash goes before. */
static void append_quoted(GString *text, const char *word, const char *specials)
{
    g_string_append_c(text, '"');
    for (; *word; word++) {
        if (strchr(specials, *word))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *word);
    }
    g_string_append_c(text, '"');
}

/* A name may have what a list, or a variable, cannot. */
static char *key_of(const char *name)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, name, -1);
}

/* Returns the build folder, for g_free; or null if the command runs no tests. */
static char *list_tests(const Suite *suite, GPtrArray *names)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, suite->given[0], "-N", NULL);
    for (char **word = suite->given + 1; *word; word++) {
        if (IS_ONE_OF(*word, "-N", "--build-and-test", "-S", "-SP", "--script") ||
            g_str_has_prefix(*word, "--show-only"))
            return NULL;
        if (IS_ONE_OF(*word, "-T", "--test-action", "-D", "--dashboard", "-M", "--test-model", "-O", "--output-log"))
            word += word[1] != NULL;
        else if (!IS_ONE_OF(*word, "-Q", "--quiet"))
            g_strv_builder_add(builder, *word);
    }
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *listing = NULL;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing, NULL,
                      NULL, NULL))
        return NULL;
    g_autoptr(GRegex) pattern = g_regex_new("^(?:Test project (.+)|  Test +#\\d+: (.+?)(?: \\(Disabled\\))?)$",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *folder = NULL;
    for (g_regex_match(pattern, listing, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        if (g_match_info_get_match_count(match) > 2)
            g_ptr_array_add(names, g_match_info_fetch(match, 2));
        else if (!folder)
            folder = g_match_info_fetch(match, 1);
    }
    return names->len ? g_steal_pointer(&folder) : NULL;
}

/* What such a test leaves behind matters to others, so its counts are those of the suite. */
static GHashTable *find_setup_tests(const Suite *suite, const char *build)
{
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *text = NULL;
    g_spawn_sync(build, (char *[]){suite->given[0], "--show-only=json-v1", NULL}, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &text, NULL, NULL, NULL);
    json_object *all = text ? json_tokener_parse(text) : NULL, *tests = json_object_object_get(all, "tests");
    for (size_t i = 0; json_object_is_type(tests, json_type_array) && i < json_object_array_length(tests); i++) {
        const json_object *test = json_object_array_get_idx(tests, i);
        const char *name = json_object_get_string(json_object_object_get(test, "name"));
        if (name &&
            strstr(json_object_to_json_string(json_object_object_get(test, "properties")), "\"FIXTURES_SETUP\""))
            g_hash_table_add(found, g_strdup(name));
    }
    json_object_put(all);
    return found;
}

/* What CTest reads and writes beside its list of tests stays the build's. */
static bool write_folder(const char *own, const char *build, const GPtrArray *names, GHashTable *setups, GError **error)
{
    g_autoptr(GString) text = g_string_new("subdirs(");
    append_quoted(text, build, "\\\"$");
    g_string_append(text, ")\n");
    for (guint i = 0; i < names->len; i++) {
        if (g_hash_table_contains(setups, names->pdata[i]))
            continue;
        g_autofree char *key = key_of(names->pdata[i]);
        append_quoted(g_string_append(text, "set_tests_properties("), names->pdata[i], "\\\"$");
        g_string_append_printf(text, " PROPERTIES ENVIRONMENT " TEST_VARIABLE "=%s)\n", key);
    }
    g_mkdir_with_parents(own, 0777);
    static const char *const shared[] = {"Testing", "CTestCustom.cmake", "CTestCustom.ctest", "DartConfiguration.tcl",
                                         "CTestConfiguration.ini"};
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
        g_autofree char *target = g_build_filename(build, shared[i], NULL),
                        *link = g_build_filename(own, shared[i], NULL);
        if (!i)
            g_mkdir_with_parents(target, 0777);
        if (g_file_test(target, G_FILE_TEST_EXISTS) && symlink(target, link) && !g_file_test(link, G_FILE_TEST_EXISTS))
            return fail(error, "cannot make %s", link);
    }
    g_autofree char *path = g_build_filename(own, "CTestTestfile.cmake", NULL);
    return g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

/* Each folder is for one choice of tests, so that shards can run side by side. */
static char *own_folder(const char *build, GPtrArray *names)
{
    g_autofree char *all = g_strjoinv("\n", (char **)names->pdata), *key = key_of(all);
    return g_strdup_printf("%s/" OWN_FOLDER "-%.8s", build, key);
}

typedef struct {
    Suite *suite;
    const char *build;
    GHashTable *settled; /* The names of the tests that ran, or are disabled. */
} Report;

static void read_element(GMarkupParseContext *parser G_GNUC_UNUSED, const char *element, const char **attributes,
                         const char **values, void *context, GError **error G_GNUC_UNUSED)
{
    const Report *report = context;
    const char *name = NULL, *status = "";
    for (size_t i = 0; g_str_equal(element, "testcase") && attributes[i]; i++) {
        name = g_str_equal(attributes[i], "name") ? values[i] : name;
        status = g_str_equal(attributes[i], "status") ? values[i] : status;
    }
    if (!name || g_str_equal(status, "notrun"))
        return;
    g_hash_table_add(report->settled, g_strdup(name));
    g_autofree char *key = !g_str_equal(status, "disabled") ? key_of(name) : NULL;
    if (key)
        test_set_ending(suite_add_test(report->suite, RUNNER_CTEST, key, name, report->build), ENDED_BY_EXIT,
                        g_str_equal(status, "fail"));
}

/* A test that CTest did not come to, or did not report since it was interrupted, has its name and no ending. */
static void add_tests(Suite *suite, const char *build, const GPtrArray *names, const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    g_autoptr(GHashTable) settled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&(GMarkupParser){.start_element = read_element},
                                                                       0, &(Report){suite, build, settled}, NULL);
    g_autofree char *valid =
        g_file_get_contents(path, &text, &size, NULL) ? g_utf8_make_valid(text, (gssize)size) : NULL;
    if (valid)
        g_markup_parse_context_parse(parser, valid, -1, NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *key = key_of(names->pdata[i]);
        if (!g_hash_table_contains(settled, names->pdata[i]))
            suite_add_test(suite, RUNNER_CTEST, key, names->pdata[i], build);
    }
}

/* CTest takes these from the folder that it is started in. */
static char *take_path(Suite *suite, const char *option, const char *build)
{
    g_autofree char *given = suite_take_option(suite, option);
    return given ? g_canonicalize_filename(given, build) : NULL;
}

bool ctest_run(Suite *suite, bool output_to_stderr)
{
    g_autofree char *program = g_path_get_basename(suite->given[0]);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autofree char *build = IS_ONE_OF(program, "ctest", "ctest3") ? list_tests(suite, names) : NULL;
    g_autofree char *own = build ? own_folder(build, names) : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) setups = own ? find_setup_tests(suite, build) : NULL;
    if (own && !write_folder(own, build, names, setups, &error))
        say("CTest's tests cannot be told apart: %s", error->message);
    if (!own || error)
        return false;
    g_free(suite_take_option(suite, "--test-dir"));
    g_autofree char *resources = take_path(suite, "--resource-spec-file", build),
                    *report = take_path(suite, "--output-junit", build);
    report = report ? report : suite_file(suite, "report.xml");
    unlink(report);
    if (resources)
        suite_add_option(suite, 1, "--resource-spec-file", resources);
    suite_add_option(suite, 1, "--output-junit", report);
    suite_add_option(suite, 1, "--test-dir", own);
    child_run((char **)suite->command->pdata, output_to_stderr, NULL, suite->run);
    add_tests(suite, build, names, report);
    return true;
}
