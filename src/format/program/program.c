#include "format/program/program.h"

#include "abi/probe.h"
#include "base/file_names.h"
#include "base/intern.h"
#include "format/container.h"
#include "format/map/map_file.h"
#include "format/program/bitcode_file.h"
#include "format/program/sections.h"

#include <fts.h>
#include <sys/stat.h>

/* The linker has put the files of all objects end to end, with zeros between. */
static GPtrArray *files_in(const GPtrArray *sections)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < sections->len; i++) {
        size_t size = 0;
        const uint8_t *bytes = g_bytes_get_data(sections->pdata[i], &size);
        for (size_t at = 0, length = 1; at < size; at += length, length = 1) {
            if (!bytes[at])
                continue;
            FileHeader header = {0};
            memcpy(&header, bytes + at, MIN(size - at, sizeof header));
            length = MIN(size - at, sizeof header + MIN(header.body_bytes, size));
            g_ptr_array_add(files, g_bytes_new(bytes + at, length));
        }
    }
    return files;
}

static bool add_map(Profile *profile, Build *build, GBytes *file, GError **error)
{
    uint64_t id = map_file_id(file);
    if (!g_hash_table_contains(profile->units, &id)) {
        Unit *unit = map_file_decode(file, error);
        if (!unit)
            return false;
        profile_add_unit(profile, unit);
    }
    g_array_append_val(build->units, id);
    return true;
}

static bool add_program(Profile *profile, const char *path, GBytes *file, const GPtrArray *sections, GError **error)
{
    g_autofree char *absolute = file_resolve(path);
    struct stat status = {0};
    stat(path, &status);
    Build *build = build_new(source_hash(absolute, strlen(absolute)));
    build->path = intern(absolute);
    build->linked_ns = nanoseconds_of(status.st_mtim);
    build->changed_ns = nanoseconds_of(status.st_ctim);
    build->is_object = is_relocatable(file);
    bool whole = true;
    g_autoptr(GPtrArray) maps = files_in(sections);
    for (guint i = 0; whole && i < maps->len; i++)
        whole = add_map(profile, build, maps->pdata[i], error);
    profile_add_build(profile, build);
    return whole;
}

Profile *program_read(const char *path, GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GBytes) file = file_read(path, error);
    g_autoptr(GPtrArray) sections = file ? sections_named(file, PROBE_MAP_SECTION, error) : NULL;
    if (sections && !sections->len)
        fail(error, "it has no probes: footpath did not build it, or did with --footpath-mode=optimize\nBuild it with "
                    "CC=footpath-cc.");
    else if (sections && add_program(profile, path, file, sections, error))
        return g_steal_pointer(&profile);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

GPtrArray *program_read_bitcode(const char *path, GError **error)
{
    g_autoptr(GBytes) file = file_read(path, error);
    g_autoptr(GPtrArray) sections = file ? sections_named(file, BITCODE_SECTION, error) : NULL;
    if (sections)
        g_ptr_array_extend_and_steal(sections, sections_named(file, FORMAT_1_BITCODE_SECTION, NULL));
    g_prefix_error(error, "%s: ", path);
    return sections ? files_in(sections) : NULL;
}

static void add_if_built(Profile *profile, const char *path, GPtrArray *unreadable)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = file_read(path, &error);
    g_autoptr(GPtrArray) sections = file && is_linkable(file) ? sections_named(file, PROBE_MAP_SECTION, &error) : NULL;
    if (file && is_llvm_bitcode(file))
        g_ptr_array_add(unreadable, g_strdup(path));
    if (sections && sections->len)
        add_program(profile, path, file, sections, &error);
    if (error)
        g_ptr_array_add(profile->problems, g_strdup_printf("%s: %s", path, error->message));
}

Profile *programs_find(const char *path, GPtrArray *unreadable, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return program_read(path, error);
    g_autoptr(Profile) profile = profile_new();
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry = NULL; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F)
            add_if_built(profile, entry->fts_path, unreadable);
        else if (entry->fts_info == FTS_DNR)
            g_ptr_array_add(profile->problems,
                            g_strdup_printf("%s: %s", entry->fts_path, g_strerror(entry->fts_errno)));
    }
    fts_close(walk);
    if (g_hash_table_size(profile->units) || profile->problems->len)
        return g_steal_pointer(&profile);
    fail(error, "%s holds no program, library or object that footpath built\nBuild with CC=footpath-cc.", path);
    return NULL;
}
