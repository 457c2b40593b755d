#include "llvm/options.h"

#include "model/file_names.h"
#include "llvm/shim/hooks.h"
#include "llvm/source_files.h"

static char **includes, **excludes;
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

bool hook_wants_file(const char *path, bool is_system)
{
    if (!includes && (is_system || !excludes))
        return !is_system;
    return file_filter_passes((FileFilter){includes, excludes, false}, source_path(path));
}
