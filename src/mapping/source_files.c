#include "mapping/source_files.h"

#include "base/file_names.h"
#include "base/intern.h"
#include "format/source.h"
#include "mapping/front_end.h"

static char *input_file;
static const char *main_file;
static GHashTable *aliases; /* By path. */
static unsigned most_ascents;
static uint64_t configuration;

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

static void note_name(const char *as_compiled, const char *path)
{
    g_autofree char *here = file_resolve("."), *alias = g_canonicalize_filename(as_compiled, here),
                    *target = file_resolve(alias);
    if (!g_str_equal(alias, path) && g_str_equal(target, path))
        g_hash_table_insert(aliases, (void *)path, (void *)intern(alias));
    unsigned ascents = 0;
    for (const char *rest = as_compiled; g_str_has_prefix(rest, "../") || g_str_has_prefix(rest, "./");
         rest = strchr(rest, '/') + 1)
        ascents += rest[1] == '.';
    most_ascents = MAX(most_ascents, ascents);
}

const char *source_path(const char *as_compiled)
{
    static GHashTable *paths;
    if (!paths) {
        paths = g_hash_table_new(g_str_hash, g_str_equal);
        aliases = g_hash_table_new(NULL, NULL);
    }
    const char *path = g_hash_table_lookup(paths, as_compiled);
    if (!path) {
        g_autofree char *absolute = find_source(as_compiled);
        path = intern(absolute);
        g_hash_table_insert(paths, g_strdup(as_compiled), (void *)path);
        note_name(as_compiled, path);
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

void hook_main_source(const char *path)
{
    main_file = path ? source_path(path) : NULL;
    if (path)
        hook_source_file(path);
}

void hook_configuration(const char *definitions, size_t length)
{
    configuration = configuration * 31 + source_hash(definitions, length);
}

uint64_t source_configuration(void)
{
    return configuration;
}

const char *source_main_file(void)
{
    return main_file;
}

const char *source_alias(const char *path)
{
    return aliases ? g_hash_table_lookup(aliases, path) : NULL;
}

unsigned source_most_ascents(void)
{
    return most_ascents;
}

/* An edit to a header without functions still makes this unit out of date. */
void unit_read_files(Unit *unit, Renames *renames)
{
    unit_read_sources(unit, source_files_read());
    unit->main_file = source_main_file();
    unit->configuration = source_configuration();
    for (guint i = 0; i < unit->files->len; i++) {
        const char *path = g_array_index(unit->files, SourceFile, i).path;
        if (source_alias(path))
            g_array_append_vals(unit->aliases, &(FileAlias){path, source_alias(path)}, 1);
    }
    unit_rename_files(unit, renames);
}
