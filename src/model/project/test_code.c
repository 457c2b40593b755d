#include "model/project/test_code.h"

/* The length of the folder that all the files share: a project may well lie in one that is called tests. */
static size_t shared_length(GHashTable *files)
{
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    const char *first = all ? all->data : "", *last = all ? g_list_last(all)->data : "";
    size_t length = 0;
    for (size_t i = 0; first[i] && first[i] == last[i]; i++)
        length = first[i] == '/' ? i + 1 : length;
    return length;
}

static GHashTable *files_with_code(const Profile *profile)
{
    GHashTable *files = g_hash_table_new(NULL, NULL);
    GHashTableIter units;
    g_hash_table_iter_init(&units, profile->units);
    for (const Unit *unit = NULL; g_hash_table_iter_next(&units, NULL, (void **)&unit);)
        for (guint i = 0; i < unit->functions->len; i++)
            g_hash_table_add(files, (void *)((const Function *)unit->functions->pdata[i])->at.file);
    return files;
}

GHashTable *test_files_of(const Profile *profile)
{
    g_autoptr(GRegex) tests = g_regex_new(
        "(?i:(^|[/_.-])((unit|xml|g|google|doc|self)?test(s|ing|suite|er)?|fuzz(ing|er)?|gmock|catch2?|unity)[0-9]*"
        "[/_.-])|[a-z]Tests?[/.]|(^|/)[Tt]est[A-Z]",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) others = g_regex_new("(^|/)(third[_-]?party|vendor|_deps|examples?|bench(marks?)?)/",
                                           G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GHashTable) all = files_with_code(profile);
    GHashTable *files = g_hash_table_new(NULL, NULL);
    const size_t shared = shared_length(all);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, all);
    for (char *path = NULL; g_hash_table_iter_next(&iterator, (void **)&path, NULL);) {
        const bool has_tests = g_regex_match(tests, path + shared, 0, NULL);
        if (has_tests || g_regex_match(others, path + shared, 0, NULL))
            g_hash_table_insert(files, path, GINT_TO_POINTER(has_tests));
    }
    return files;
}

bool is_test_body(const Function *function)
{
    const char *name = function->short_name;
    return strstr(name, "::TestBody") || strstr(name, "C_A_T_C_H") || strstr(name, "CATCH2_INTERNAL");
}

bool is_test_code(GHashTable *test_files, const Function *function)
{
    return g_hash_table_contains(test_files, function->at.file) || is_test_body(function);
}

bool is_part_of_tests(GHashTable *test_files, const Function *function)
{
    return g_hash_table_lookup(test_files, function->at.file) || is_test_body(function);
}
