#include "mapping/options.h"

#include "base/file_names.h"
#include "mapping/front_end.h"
#include "mapping/source_files.h"
#include "model/project/file_filter.h"

static char **includes, **excludes;
static char **prefix_maps, *compilation_folder;
static bool strip_debug_info, omit_bitcode, wait_for_linker, make_machine_code, optimize, have_plain_storage;

/* The folders above the current one move with it, as far up as files are named from it. */
static void add_compilation_folder(Renames *renames)
{
    for (unsigned ascents = source_most_ascents() + 1; ascents--;) {
        g_autoptr(GString) way = g_string_new(".");
        for (unsigned i = 0; i < ascents; i++)
            g_string_append(way, "/..");
        g_autofree char *from = file_resolve(way->str), *to = g_build_filename(compilation_folder, way->str + 1, NULL);
        if (!g_str_equal(from, "/"))
            renames_add(renames, from, to);
    }
}

static void add_prefix_map(Renames *renames, const char *rule)
{
    g_auto(GStrv) folders = g_strsplit(rule, "=", 2);
    if (g_strv_length(folders) < 2 || !*folders[0])
        return;
    g_autofree char *from = file_resolve(folders[0]);
    renames_add(renames, from, folders[1]);
}

Renames *options_renames(void)
{
    static Renames *renames;
    if (renames)
        return renames;
    renames = renames_new();
    if (compilation_folder)
        add_compilation_folder(renames);
    for (char **rule = prefix_maps; rule && *rule; rule++)
        add_prefix_map(renames, *rule);
    return renames;
}

void hook_option(const char *argument)
{
    const char *equals = strchr(argument, '=');
    if (g_str_has_prefix(argument, "include="))
        patterns_add(&includes, equals + 1);
    else if (g_str_has_prefix(argument, "exclude="))
        patterns_add(&excludes, equals + 1);
    else if (g_str_has_prefix(argument, "prefix-map="))
        patterns_add(&prefix_maps, equals + 1);
    else if (g_str_has_prefix(argument, "compilation-dir="))
        compilation_folder = g_strdup(equals + 1);
    else if (g_str_equal(argument, "no-bitcode"))
        omit_bitcode = true;
    else if (g_str_equal(argument, "whole-program"))
        wait_for_linker = true;
    else if (g_str_equal(argument, "machine-code"))
        make_machine_code = true;
    else if (g_str_equal(argument, "optimize"))
        optimize = true;
    else if (g_str_equal(argument, "plain-storage"))
        have_plain_storage = true;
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

bool hook_wants_outlines(void)
{
    return options_build(BUILDS_OUTLINES);
}

bool hook_wants_bitcode(void)
{
    return !omit_bitcode && hook_wants_outlines();
}

bool options_wait_for_linker(void)
{
    return wait_for_linker;
}

bool options_make_machine_code(void)
{
    return make_machine_code;
}

bool options_optimize(void)
{
    return optimize;
}

bool options_have_plain_storage(void)
{
    return have_plain_storage;
}

bool options_strip_debug_info(void)
{
    return strip_debug_info;
}

bool hook_wants_file(const char *path, bool is_system)
{
    if (!includes && (is_system || !excludes))
        return !is_system;
    static GHashTable *answers; /* By path. It is asked for each declaration. */
    answers = answers ? answers : g_hash_table_new(NULL, NULL);
    path = source_path(path);
    if (!g_hash_table_contains(answers, path)) {
        if (source_alias(path))
            file_add_alias(path, source_alias(path));
        g_hash_table_insert(answers, (void *)path,
                            GINT_TO_POINTER(file_filter_passes((FileFilter){includes, excludes}, path)));
    }
    return g_hash_table_lookup(answers, path);
}
