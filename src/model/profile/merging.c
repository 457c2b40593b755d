#include "model/profile/merging.h"

enum { FEWEST_TO_TIDY = 1 << 16 };

static Snapshot *find_snapshot(const Profile *profile, uint64_t origin, uint64_t run, uint64_t since)
{
    return g_hash_table_lookup(profile->snapshots, &(uint64_t){snapshot_id(origin, run, since)});
}

static Counts *pending_of(Profile *profile, uint64_t origin, uint64_t run)
{
    if (!find_snapshot(profile, origin, run, 0))
        profile_add_snapshot(profile, snapshot_new(origin, run, 0));
    return find_snapshot(profile, origin, run, 0)->pending;
}

Counts *profile_counts_of(Profile *profile, uint64_t origin, uint64_t run)
{
    const Run *known = g_hash_table_lookup(profile->runs, &run);
    return known && run_has_counts_apart(known) ? pending_of(profile, run, run) : pending_of(profile, origin, 0);
}

void profile_add_totals(Profile *profile, const Profile *other, uint64_t origin)
{
    Counts *rest = g_array_append_vals(pending_of(profile, origin, 0), other->counts->data, other->counts->len);
    g_autoptr(GPtrArray) builds = values_by_id(other->builds), runs = values_by_id(other->runs);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        g_array_append_vals(rest, &(Count){.build = build->id, .kind = COUNT_STARTS, .count = build->starts}, 1);
    }
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        /* A run that has not happened in this data is an interval of one, or several copies added up. */
        Counts *own =
            run_has_counts_apart(run) ? pending_of(profile, run->times == 1 ? run->id : UNKNOWN_ORIGIN, run->id) : rest;
        g_array_append_vals(own, run->counts->data, run->counts->len);
        g_array_append_vals(own, &(Count){.run = run->id, .kind = COUNT_RUNS, .count = run->times}, 1);
    }
}

static int widest_first(const void *left, const void *right)
{
    const Snapshot *first = *(Snapshot *const *)left, *second = *(Snapshot *const *)right;
    const int order = COMPARE(first->origin, second->origin);
    return order ? order : COMPARE(first->since, second->since);
}

/* Drops the snapshots that are empty, or that lie inside another. */
static void keep_outermost(Profile *profile)
{
    g_autoptr(GPtrArray) snapshots = values_by_id(profile->snapshots);
    g_ptr_array_sort(snapshots, widest_first);
    const Snapshot *last = NULL;
    for (guint i = 0; i < snapshots->len; i++) {
        Snapshot *snapshot = snapshots->pdata[i];
        snapshot_seal(snapshot);
        const bool overlaps = last && snapshot->origin != UNKNOWN_ORIGIN && snapshot->origin == last->origin &&
                              snapshot->since < last->until;
        if (!g_bytes_get_size(snapshot->packed) || (overlaps && snapshot->until <= last->until)) {
            g_hash_table_remove(profile->snapshots,
                                &(uint64_t){snapshot_id(snapshot->origin, snapshot->run, snapshot->since)});
            continue;
        }
        if (overlaps)
            g_ptr_array_add(profile->problems,
                            g_strdup("two intervals of one folder overlap in part, so what ran in both counts twice\n"
                                     "Subtract again, from the start of the first to the end of the second."));
        last = snapshot;
    }
}

static void add_to_totals(Profile *profile, const Count *count, const Run *run)
{
    if (count->kind == COUNT_STARTS) {
        if (run)
            g_array_append_val(run->builds, count->build);
        if (!g_hash_table_contains(profile->builds, &count->build))
            profile_add_build(profile, build_new(count->build));
        ((Build *)g_hash_table_lookup(profile->builds, &count->build))->starts += count->count;
    } else if (count->kind != COUNT_RUNS) {
        g_array_append_vals(run ? run->counts : profile->counts, count, 1);
    } else if (g_hash_table_contains(profile->runs, &count->run)) {
        ((Run *)g_hash_table_lookup(profile->runs, &count->run))->times += count->count;
    }
}

static void clear_totals(Profile *profile)
{
    g_autoptr(GPtrArray) builds = values_by_id(profile->builds), runs = values_by_id(profile->runs);
    for (guint i = 0; i < builds->len; i++)
        ((Build *)builds->pdata[i])->starts = 0;
    for (guint i = 0; i < runs->len; i++) {
        ((Run *)runs->pdata[i])->times = 0;
        g_array_set_size(((Run *)runs->pdata[i])->counts, 0);
        g_array_set_size(((Run *)runs->pdata[i])->builds, 0);
    }
    g_array_set_size(profile->counts, 0);
}

void profile_add_up(Profile *profile)
{
    keep_outermost(profile);
    clear_totals(profile);
    g_autoptr(GPtrArray) snapshots = values_by_id(profile->snapshots);
    g_autoptr(GArray) own = counts_new();
    for (guint i = 0, tidy = 0; i < snapshots->len; i++) {
        const Snapshot *snapshot = snapshots->pdata[i];
        const Run *run = snapshot->run ? g_hash_table_lookup(profile->runs, &snapshot->run) : NULL;
        Counts *counts = run ? run->counts : profile->counts;
        const bool had_some = counts->len;
        snapshot_unpack(snapshot, g_array_set_size(own, 0));
        for (guint j = 0; j < own->len; j++)
            add_to_totals(profile, &g_array_index(own, Count, j), run);
        if (run && had_some)
            counts_tidy(counts);
        /* Origins take much the same paths, so this keeps the sum small. */
        if (i && (profile->counts->len > 2 * tidy + FEWEST_TO_TIDY || i + 1 == snapshots->len)) {
            counts_tidy(profile->counts);
            tidy = profile->counts->len;
        }
    }
}

static void add_stack(Profile *profile, StackNode *node)
{
    stacks_add_node(profile->stacks, node);
    g_free(node);
}

static void add_address(Profile *profile, SampledAddress *address)
{
    stacks_add_address(profile->addresses, address);
    g_free(address);
}

#define MOVE_ALL(table, add)                                                                                           \
    do {                                                                                                               \
        g_autoptr(GPtrArray) values = take_values(other->table);                                                       \
        for (guint i = 0; i < values->len; i++)                                                                        \
            add(profile, values->pdata[i]);                                                                            \
    } while (0)

void profile_absorb(Profile *profile, Profile *other)
{
    MOVE_ALL(units, profile_add_unit);
    MOVE_ALL(builds, profile_add_build);
    MOVE_ALL(runs, profile_add_run);
    MOVE_ALL(processes, profile_add_process);
    MOVE_ALL(verdicts, profile_add_verdicts);
    MOVE_ALL(sources, profile_add_source);
    MOVE_ALL(source_statuses, profile_add_source_status);
    MOVE_ALL(snapshots, profile_add_snapshot);
    MOVE_ALL(stacks, add_stack);
    MOVE_ALL(addresses, add_address);
    profile->losses |= other->losses;
    for (guint i = 0; i < other->problems->len; i++)
        g_ptr_array_add(profile->problems, g_strdup(other->problems->pdata[i]));
}

static bool has_each_origin(const Profile *profile, const GPtrArray *snapshots)
{
    for (guint i = 0; i < snapshots->len; i++) {
        const Snapshot *snapshot = snapshots->pdata[i];
        if (!find_snapshot(profile, snapshot->origin, snapshot->run, snapshot->since))
            return false;
    }
    return true;
}

static void forget_origins(Profile *profile)
{
    g_autoptr(GPtrArray) snapshots = take_values(profile->snapshots);
    for (guint i = 0; i < snapshots->len; i++) {
        g_autoptr(Snapshot) snapshot = snapshots->pdata[i];
        snapshot_unpack(snapshot, pending_of(profile, UNKNOWN_ORIGIN, snapshot->run));
    }
}

static bool subtract_snapshot(Profile *profile, Snapshot *before)
{
    Snapshot *later = find_snapshot(profile, before->origin, before->run, before->since);
    Snapshot *interval = snapshot_new(before->origin, before->run, before->origin ? before->until : 0);
    if (later) {
        snapshot_unpack(later, interval->pending);
        g_array_append_vals(interval->pending, later->pending->data, later->pending->len);
        counts_tidy(interval->pending);
        g_hash_table_remove(profile->snapshots, &(uint64_t){snapshot_id(later->origin, later->run, later->since)});
    }
    const bool fits = counts_subtract(interval->pending, snapshot_reopen(before));
    profile_add_snapshot(profile, interval);
    return fits;
}

static gboolean is_over(void *id G_GNUC_UNUSED, void *value, void *unused G_GNUC_UNUSED)
{
    const Run *run = value;
    return !run->times && !run->counts->len;
}

bool profile_subtract(Profile *profile, Profile *earlier)
{
    g_autoptr(GPtrArray) origins = values_by_id(earlier->snapshots);
    if (!has_each_origin(profile, origins)) {
        forget_origins(profile);
        forget_origins(earlier);
    }
    g_autoptr(GPtrArray) snapshots = values_by_id(earlier->snapshots), processes = values_by_id(earlier->processes);
    for (guint i = 0; i < snapshots->len; i++)
        if (!subtract_snapshot(profile, snapshots->pdata[i]))
            return false;
    profile_add_up(profile);
    g_hash_table_foreach_remove(profile->runs, is_over, NULL);
    for (guint i = 0; i < processes->len; i++) {
        const Process *before = processes->pdata[i];
        if (before->fate == PROCESS_DIED)
            g_hash_table_remove(profile->processes, &before->id);
    }
    return true;
}
