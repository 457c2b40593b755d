#include "model/project/test_code.h"

static const char *file_of(const GPtrArray *functions, guint index)
{
    return ((const FunctionProfile *)functions->pdata[index])->function->at.file;
}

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

GHashTable *test_files_of(const GPtrArray *functions)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "(?i:(^|[/_.-])((unit|xml|g|google|doc|self)?test(s|ing|suite|er)?|fuzz(ing|er)?|gmock|catch2?|unity)[0-9]*[/"
        "_.-])|"
        "(?i:(^|/)(third[_-]?party|vendor|_deps|examples?|bench(marks?)?)/)|[a-z]Tests?[/.]|(^|/)[Tt]est[A-Z]",
        G_REGEX_RAW, 0, NULL);
    GHashTable *files = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < functions->len; i++)
        g_hash_table_add(files, (void *)file_of(functions, i));
    const size_t shared = shared_length(files);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, files);
    for (const char *path = NULL; g_hash_table_iter_next(&iterator, (void **)&path, NULL);)
        if (!g_regex_match(pattern, path + shared, 0, NULL))
            g_hash_table_iter_remove(&iterator);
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
