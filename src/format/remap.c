#include "format/remap.h"

#include "format/map/map_file.h"
#include "model/profile/merging.h"

static void note_move(GHashTable *moves, uint64_t old, uint64_t new)
{
    g_hash_table_insert(moves, GSIZE_TO_POINTER(old), GSIZE_TO_POINTER(new));
}

static void follow(GHashTable *moves, uint64_t *id)
{
    void *moved = NULL;
    if (g_hash_table_lookup_extended(moves, GSIZE_TO_POINTER(*id), NULL, &moved))
        *id = GPOINTER_TO_SIZE(moved);
}

static void remap_unit(Unit *unit, Renames *renames, GHashTable *moves)
{
    const uint64_t old_id = unit->id;
    g_autofree uint64_t *old_keys = g_new0(uint64_t, unit->functions->len);
    for (guint i = 0; i < unit->functions->len; i++)
        old_keys[i] = ((const Function *)unit->functions->pdata[i])->key;
    if (!unit_rename_files(unit, renames))
        return;
    g_bytes_unref(unit->encoded);
    map_file_encode(unit);
    note_move(moves, old_id, unit->id);
    for (guint i = 0; i < unit->functions->len; i++)
        note_move(moves, old_keys[i], ((const Function *)unit->functions->pdata[i])->key);
}

/* A stack's id depends on its callers', so those go first. */
static void remap_stacks(Profile *profile, GHashTable *moves)
{
    g_autoptr(GHashTable) old = profile->stacks;
    g_autoptr(Profile) empty = profile_new();
    profile->stacks = g_hash_table_ref(empty->stacks);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(uint64_t));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, old);
    for (void *first = NULL; g_hash_table_iter_next(&iterator, &first, NULL);) {
        for (const uint64_t *id = first;
             g_hash_table_contains(old, id) && !g_hash_table_contains(moves, GSIZE_TO_POINTER(*id));
             id = &((const StackNode *)g_hash_table_lookup(old, id))->caller)
            g_array_append_vals(waiting, id, 1);
        for (; waiting->len; g_array_set_size(waiting, waiting->len - 1)) {
            const uint64_t id = g_array_index(waiting, uint64_t, waiting->len - 1);
            StackNode node = *(const StackNode *)g_hash_table_lookup(old, &id);
            follow(moves, &node.caller);
            follow(moves, &node.subject);
            note_move(moves, id, stacks_add_node(profile->stacks, &node));
        }
    }
}

static void remap_snapshot(Snapshot *snapshot, GHashTable *moves)
{
    Counts *counts = snapshot_reopen(snapshot);
    for (guint i = 0; i < counts->len; i++)
        follow(moves, &g_array_index(counts, Count, i).function);
    snapshot_seal(snapshot);
}

static void remap_build(Build *build, Renames *renames, GHashTable *moves)
{
    build->path = *build->path ? renames_apply(renames, build->path) : build->path;
    for (guint i = 0; i < build->units->len; i++)
        follow(moves, &g_array_index(build->units, uint64_t, i));
}

static void remap_process(const Process *process, GHashTable *moves)
{
    for (guint i = 0; i < process->threads->len; i++) {
        const GArray *frames = ((const Thread *)process->threads->pdata[i])->frames;
        for (guint j = 0; j < frames->len; j++) {
            follow(moves, &g_array_index(frames, Frame, j).unit);
            follow(moves, &g_array_index(frames, Frame, j).function);
        }
    }
}

void profile_remap(Profile *profile, Renames *renames)
{
    g_autoptr(GHashTable) moves = g_hash_table_new(NULL, NULL); /* Of units, functions and stacks alike. */
    g_autoptr(GPtrArray) units = take_values(profile->units);
    for (guint i = 0; i < units->len; i++) {
        remap_unit(units->pdata[i], renames, moves);
        profile_add_unit(profile, units->pdata[i]);
    }
    g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
    for (guint i = 0; i < builds->len; i++)
        remap_build(builds->pdata[i], renames, moves);
    remap_stacks(profile, moves);
    g_autoptr(GPtrArray) snapshots = values_by_id(profile->snapshots),
                         source_statuses = take_values(profile->source_statuses);
    for (guint i = 0; i < snapshots->len; i++)
        remap_snapshot(snapshots->pdata[i], moves);
    for (guint i = 0; i < source_statuses->len; i++) {
        SourceStatus *source_status = source_statuses->pdata[i];
        source_status->path = renames_apply(renames, source_status->path);
        profile_add_source_status(profile, source_status);
    }
    g_autoptr(GPtrArray) processes = values_by_id(profile->processes);
    for (guint i = 0; i < processes->len; i++)
        remap_process(processes->pdata[i], moves);
    g_autoptr(GPtrArray) verdicts = take_values(profile->verdicts);
    for (guint i = 0; i < verdicts->len; i++) {
        follow(moves, &((Verdicts *)verdicts->pdata[i])->function);
        profile_add_verdicts(profile, verdicts->pdata[i]);
    }
    profile_add_up(profile);
}
