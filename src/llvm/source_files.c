#include "llvm/source_files.h"

#include "model/file_names.h"
#include "model/intern.h"
#include "llvm/shim/hooks.h"

static char *input_file;

void hook_input_file(const char *path)
{
    input_file = file_resolve(path);
}

/* The #line of a file that came ready made, as from bison, is relative to wherever that was run. */
static char *find_source(const char *as_compiled)
{
    if (!input_file || g_path_is_absolute(as_compiled) || g_file_test(as_compiled, G_FILE_TEST_EXISTS))
        return file_resolve(as_compiled);
    g_autofree char *tail = g_canonicalize_filename(as_compiled, "/"), *name = g_path_get_basename(tail),
                    *folder = g_path_get_dirname(input_file), *beside = g_build_filename(folder, name, NULL);
    const bool fits = g_str_has_suffix(beside, tail) && g_file_test(beside, G_FILE_TEST_IS_REGULAR);
    return file_resolve(fits ? beside : as_compiled);
}

const char *source_path(const char *as_compiled)
{
    static GHashTable *paths;
    if (!paths)
        paths = g_hash_table_new(g_str_hash, g_str_equal);
    const char *path = g_hash_table_lookup(paths, as_compiled);
    if (!path) {
        g_autofree char *absolute = find_source(as_compiled);
        path = intern(absolute);
        g_hash_table_insert(paths, g_strdup(as_compiled), (void *)path);
    }
    return path;
}

GPtrArray *source_files_read(void)
{
    static GPtrArray *files;
    if (!files)
        files = g_ptr_array_new();
    return files;
}

void hook_source_file(const char *path)
{
    g_ptr_array_add(source_files_read(), (void *)source_path(path));
}
