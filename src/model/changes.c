#include "model/changes.h"

#include "model/file_names.h"
#include "model/map.h"

static void changed_line_clear(void *line)
{
    g_free(((ChangedLine *)line)->text);
}

static void changed_file_free(ChangedFile *file)
{
    g_free(file->name);
    g_array_unref(file->lines);
    g_free(file);
}

Changes *changes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)changed_file_free);
}

ChangedFile *changes_add_file(Changes *changes, const char *name)
{
    ChangedFile *file = g_new(ChangedFile, 1);
    *file = (ChangedFile){g_strdup(name), NULL, g_array_new(false, false, sizeof(ChangedLine))};
    g_array_set_clear_func(file->lines, changed_line_clear);
    g_ptr_array_add(changes, file);
    return file;
}

/* Returns the interned path of `name` in the nearest folder, from here upwards, in which it was built or exists. */
static const char *find_from_here(const char *name, GHashTable *paths)
{
    g_autofree char *folder = file_resolve(".");
    for (; *folder; *strrchr(folder, '/') = '\0') {
        g_autofree char *joined = g_canonicalize_filename(name, folder), *path = file_resolve(joined);
        if (g_hash_table_contains(paths, g_intern_string(path)) || g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_intern_string(path);
    }
    return NULL;
}

/* If the name is a file here that was not built, a built file that is here too is some other one. */
static bool find_by_ending(ChangedFile *file, const char *name, bool is_here, GHashTable *paths, GError **error)
{
    g_autofree char *ending = g_strconcat("/", name, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, paths);
    for (void *path = NULL; g_hash_table_iter_next(&iterator, &path, NULL);) {
        if (!g_str_equal(path, name) &&
            (!g_str_has_suffix(path, ending) || (is_here && g_file_test(path, G_FILE_TEST_EXISTS))))
            continue;
        if (file->path)
            return fail(error, "%s could be %s or %s\nRun in the repository, or move the sources with --remap.", name,
                        file->path, (const char *)path);
        file->path = path;
    }
    return true;
}

static bool find_file(ChangedFile *file, GHashTable *paths, GError **error)
{
    const char *slash = strchr(file->name, '/'), *name = file->name, *here = find_from_here(name, paths);
    if (!here && slash) {
        name = slash + 1; /* Past git's b/ or the like. */
        here = find_from_here(name, paths);
    }
    if (!g_hash_table_contains(paths, here))
        return find_by_ending(file, name, here, paths, error);
    file->path = here;
    return true;
}

bool changes_find_files(Changes *changes, GHashTable *paths, GError **error)
{
    for (guint i = 0; i < changes->len; i++)
        if (!find_file(changes->pdata[i], paths, error))
            return false;
    return true;
}

static int compare_lines(const void *left, const void *right)
{
    return COMPARE(((const ChangedLine *)left)->number, ((const ChangedLine *)right)->number);
}

bool changed_file_has_line(const ChangedFile *file, uint32_t line)
{
    return g_array_binary_search(file->lines, &(ChangedLine){line, NULL}, compare_lines, NULL);
}
