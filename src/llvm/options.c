#include "llvm/options.h"

#include "model/file_names.h"
#include "model/intern.h"
#include "llvm/shim/hooks.h"

static char **includes, **excludes, *input_folder;
static bool strip_debug_info, omit_bitcode, wait_for_linker;

Renames *options_renames(void)
{
    static Renames *renames;
    if (!renames)
        renames = renames_new();
    return renames;
}

static void add_rename(const char *rule)
{
    g_auto(GStrv) folders = g_strsplit(rule, "=", 2);
    if (g_strv_length(folders) < 2 || !*folders[0])
        return;
    g_autofree char *from = file_resolve(folders[0]);
    renames_add(options_renames(), from, folders[1]);
}

void hook_option(const char *argument)
{
    const char *equals = strchr(argument, '=');
    if (g_str_has_prefix(argument, "include="))
        patterns_add(&includes, equals + 1);
    else if (g_str_has_prefix(argument, "exclude="))
        patterns_add(&excludes, equals + 1);
    else if (g_str_has_prefix(argument, "prefix-map="))
        add_rename(equals + 1);
    else if (g_str_equal(argument, "no-bitcode"))
        omit_bitcode = true;
    else if (g_str_equal(argument, "whole-program"))
        wait_for_linker = true;
    else if (g_str_equal(argument, "strip"))
        strip_debug_info = true;
    else
        settings_read((Settings *)options_settings(), argument, NULL);
}

const Settings *options_settings(void)
{
    static Settings *settings;
    if (!settings)
        settings = g_memdup2(&default_settings, sizeof *settings);
    return settings;
}

bool hook_wants_bitcode(void)
{
    return !omit_bitcode && options_settings()->mode != MODE_OPTIMIZE && options_settings()->mode != MODE_MEMORY;
}

bool options_wait_for_linker(void)
{
    return wait_for_linker;
}

bool options_strip_debug_info(void)
{
    return strip_debug_info;
}

void hook_input_file(const char *path)
{
    input_folder = g_path_get_dirname(path);
}

/* The #line of a file that came ready made, as from bison, is relative to wherever that was run. */
static char *find_source(const char *as_compiled)
{
    if (!input_folder || g_path_is_absolute(as_compiled) || g_file_test(as_compiled, G_FILE_TEST_EXISTS))
        return file_resolve(as_compiled);
    g_autofree char *name = g_path_get_basename(as_compiled), *beside = g_build_filename(input_folder, name, NULL);
    return file_resolve(g_file_test(beside, G_FILE_TEST_IS_REGULAR) ? beside : as_compiled);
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

bool hook_wants_file(const char *path, bool is_system)
{
    if (!includes && (is_system || !excludes))
        return !is_system;
    return file_filter_passes((FileFilter){includes, excludes, false}, source_path(path));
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
