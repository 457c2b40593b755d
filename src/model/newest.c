#include "model/newest.h"

typedef struct {
    const Unit *unit;
    uint64_t linked_ns; /* Of the newest build that has it. */
    bool up_to_date;    /* Some program's newest build has it, and none of its files has been seen to change since. */
} DatedUnit;

uint64_t unit_source_hash(const Unit *unit, const char *path)
{
    for (guint i = 0; i < unit->files->len; i++)
        if (g_array_index(unit->files, SourceFile, i).path == path)
            return g_array_index(unit->files, SourceFile, i).hash;
    return 0;
}

static int newest_build_first(const void *left, const void *right)
{
    return COMPARE((*(Build *const *)right)->linked_ns, (*(Build *const *)left)->linked_ns);
}

static int newest_unit_first(const void *left, const void *right)
{
    return COMPARE(((const DatedUnit *)right)->linked_ns, ((const DatedUnit *)left)->linked_ns);
}

static GArray *date_units(const Profile *profile)
{
    g_autoptr(GPtrArray) units = values_by_id(profile->units);
    GArray *dated = g_array_sized_new(false, true, sizeof(DatedUnit), units->len);
    g_array_set_size(dated, units->len);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        g_array_index(dated, DatedUnit, i).unit = unit;
        g_hash_table_insert(by_id, &unit->id, &g_array_index(dated, DatedUnit, i));
    }

    g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
    g_ptr_array_sort(builds, newest_build_first);
    g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        const bool is_newest = g_hash_table_add(programs, (void *)build->path);
        for (guint j = 0; j < build->units->len; j++) {
            DatedUnit *unit = g_hash_table_lookup(by_id, &g_array_index(build->units, uint64_t, j));
            if (unit) {
                unit->linked_ns = MAX(unit->linked_ns, build->linked_ns);
                unit->up_to_date |= is_newest;
            }
        }
    }
    g_array_sort(dated, newest_unit_first);
    return dated;
}

/* Returns the newest SourceFile of each path, and marks the units that were compiled from an older one. */
static GHashTable *find_newest_files(GArray *dated)
{
    GHashTable *newest = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < dated->len; i++) {
        DatedUnit *unit = &g_array_index(dated, DatedUnit, i);
        for (guint j = 0; j < unit->unit->files->len; j++) {
            SourceFile *file = &g_array_index(unit->unit->files, SourceFile, j);
            const SourceFile *newer = g_hash_table_lookup(newest, file->path);
            if (!newer)
                g_hash_table_insert(newest, (void *)file->path, file);
            else if (newer->hash != file->hash)
                unit->up_to_date = false;
        }
    }
    return newest;
}

/* A function of an outdated unit stands only if its own file is unchanged and nothing has taken its name. */
static void add_versions(GArray *versions, const DatedUnit *dated, GHashTable *newest_files, GHashTable *names)
{
    for (guint i = 0; i < dated->unit->functions->len; i++) {
        Function *function = dated->unit->functions->pdata[i];
        Version version = {function, dated->unit, dated->up_to_date};
        if (!version.current && !g_hash_table_contains(names, function)) {
            const SourceFile *newest = g_hash_table_lookup(newest_files, function->at.file);
            version.current = newest->hash == unit_source_hash(dated->unit, function->at.file);
        }
        if (version.current)
            g_hash_table_add(names, function);
        g_array_append_val(versions, version);
    }
}

GArray *newest_versions(const Profile *profile)
{
    g_autoptr(GArray) dated = date_units(profile);
    g_autoptr(GHashTable) newest_files = find_newest_files(dated);
    g_autoptr(GHashTable) names = g_hash_table_new(function_hash_name, functions_share_name);
    GArray *versions = g_array_new(false, false, sizeof(Version));
    for (int up_to_date = 1; up_to_date >= 0; up_to_date--)
        for (guint i = 0; i < dated->len; i++)
            if (g_array_index(dated, DatedUnit, i).up_to_date == up_to_date)
                add_versions(versions, &g_array_index(dated, DatedUnit, i), newest_files, names);
    return versions;
}
