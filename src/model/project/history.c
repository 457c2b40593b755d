#include "model/project/history.h"

/* A reproducible build gives every file one modification time, and then the time of the last change decides. */
int build_compare_ages(const Build *left, const Build *right)
{
    const int order = COMPARE(left->linked_ns, right->linked_ns);
    return order ? order : COMPARE(left->changed_ns, right->changed_ns);
}

static int oldest_first(const void *left, const void *right)
{
    return build_compare_ages(*(Build *const *)left, *(Build *const *)right);
}

static int newest_unit_first(const void *left, const void *right)
{
    const Build *first = ((const DatedUnit *)left)->build, *second = ((const DatedUnit *)right)->build;
    return first && second ? build_compare_ages(second, first) : !first - !second;
}

/* A copy of a program is as old as the original. `builds` has the oldest first. */
static void date_units(const GPtrArray *builds, GHashTable *programs, GHashTable *by_id)
{
    g_autoptr(GHashTable) originals =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        const bool is_copy =
            !g_hash_table_add(originals, g_bytes_new_static(build->units->data, build->units->len * sizeof(uint64_t)));
        for (guint j = 0; j < build->units->len; j++) {
            DatedUnit *unit = g_hash_table_lookup(by_id, &g_array_index(build->units, uint64_t, j));
            if (!unit)
                continue;
            unit->build = is_copy ? unit->build : build;
            unit->is_linked |= g_hash_table_lookup(programs, build->path) == build;
        }
    }
}

static void add_files(GHashTable *files, const DatedUnit *dated)
{
    for (guint i = 0; i < dated->unit->files->len; i++) {
        const SourceFile *source = &g_array_index(dated->unit->files, SourceFile, i);
        FileHistory *file = g_hash_table_lookup(files, source->path);
        if (!file)
            g_hash_table_insert(files, (void *)source->path,
                                file = g_memdup2(&(FileHistory){.hash = source->hash}, sizeof *file));
        file->has_versions |= file->hash != source->hash;
        file->built_ns = MAX(file->built_ns, dated->build ? build_made_ns(dated->build) : 0);
    }
}

static void apply_source_status(void *id G_GNUC_UNUSED, void *value, void *files)
{
    const SourceStatus *source_status = value;
    FileHistory *file = g_hash_table_lookup(files, source_status->path);
    if (!file || source_status->as_of_ns < file->built_ns)
        return;
    file->is_deleted = !source_status->hash;
    file->hash = source_status->hash ? source_status->hash : file->hash;
}

History history_of(const Profile *profile)
{
    g_autoptr(GPtrArray) units = values_by_id(profile->units), builds = values_by_id(profile->builds);
    const History history = {g_array_sized_new(false, true, sizeof(DatedUnit), units->len),
                             g_hash_table_new_full(NULL, NULL, NULL, g_free), g_hash_table_new(NULL, NULL)};
    g_array_set_size(history.units, units->len);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        g_array_index(history.units, DatedUnit, i).unit = unit;
        g_hash_table_insert(by_id, &unit->id, &g_array_index(history.units, DatedUnit, i));
    }
    g_ptr_array_sort(builds, oldest_first);
    for (guint i = 0; i < builds->len; i++)
        g_hash_table_insert(history.programs, (void *)((const Build *)builds->pdata[i])->path, builds->pdata[i]);
    date_units(builds, history.programs, by_id);
    g_array_sort(history.units, newest_unit_first);
    for (guint i = 0; i < history.units->len; i++)
        add_files(history.files, &g_array_index(history.units, DatedUnit, i));
    g_hash_table_foreach(profile->source_statuses, apply_source_status, history.files);
    return history;
}

void history_clear(History *history)
{
    g_array_unref(history->units);
    g_hash_table_unref(history->files);
    g_hash_table_unref(history->programs);
}
