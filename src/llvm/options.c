#include "llvm/options.h"

#include "model/file_names.h"
#include "llvm/shim/hooks.h"

static GSList *includes, *excludes;
static bool strip_debug_info;

void hook_option(const char *argument)
{
    const char *equals = strchr(argument, '=');
    if (g_str_has_prefix(argument, "include="))
        includes = g_slist_prepend(includes, g_strdup(equals + 1));
    else if (g_str_has_prefix(argument, "exclude="))
        excludes = g_slist_prepend(excludes, g_strdup(equals + 1));
    else
        strip_debug_info |= g_str_equal(argument, "strip");
}

bool options_strip_debug_info(void)
{
    return strip_debug_info;
}

const char *source_path(const char *as_compiled)
{
    static GHashTable *paths;
    if (!paths)
        paths = g_hash_table_new(g_str_hash, g_str_equal);
    const char *path = g_hash_table_lookup(paths, as_compiled);
    if (!path) {
        g_autofree char *absolute = file_resolve(as_compiled);
        path = g_intern_string(absolute);
        g_hash_table_insert(paths, g_strdup(as_compiled), (void *)path);
    }
    return path;
}

static bool matches_any(const GSList *patterns, const char *path)
{
    while (patterns && !file_matches(patterns->data, path))
        patterns = patterns->next;
    return patterns;
}

bool hook_wants_file(const char *path, bool is_system)
{
    if (!includes && (is_system || !excludes))
        return !is_system;
    path = source_path(path);
    return (!includes || matches_any(includes, path)) && !matches_any(excludes, path);
}

const GPtrArray *options_source_files(void)
{
    static GPtrArray *files;
    if (!files)
        files = g_ptr_array_new();
    return files;
}

void hook_source_file(const char *path)
{
    g_ptr_array_add((GPtrArray *)options_source_files(), (void *)source_path(path));
}
