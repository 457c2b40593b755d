#include "model/project.h"

#include "abi/files.h"
#include "model/newest.h"

static GArray *counted_paths_new(void)
{
    GArray *paths = g_array_new(false, false, sizeof(CountedPath));
    g_array_set_clear_func(paths, (GDestroyNotify)path_clear);
    return paths;
}

Subject *subject_new(const Function *function, const Unit *unit)
{
    const Subject subject = {
        .function = function, .unit = unit, .paths = counted_paths_new(), .inherited = counted_paths_new()};
    return g_memdup2(&subject, sizeof subject);
}

static void subject_free(Subject *subject)
{
    g_clear_pointer(&subject->uncompiled, g_array_unref);
    g_array_unref(subject->paths);
    g_array_unref(subject->inherited);
    g_free(subject->edge_counts);
    g_clear_pointer(&subject->callees, g_array_unref);
    g_free(subject);
}

static int compare_subjects(const void *left, const void *right)
{
    return function_compare((*(Subject *const *)left)->function, (*(Subject *const *)right)->function);
}

static int compare_functions(const void *left, const void *right)
{
    return function_compare(*(Function *const *)left, *(Function *const *)right);
}

static bool add_edge_count(Subject *subject, const Count *count)
{
    const uint32_t edge_count = subject->function->graph->edge_count;
    if (count->path >= edge_count)
        return false;
    subject->edge_counts = subject->edge_counts ? subject->edge_counts : g_new0(uint64_t, edge_count);
    subject->edge_counts[count->path] += count->count;
    return true;
}

static bool add_path_count(Subject *subject, const Count *count)
{
    CountedPath counted = {.is_estimate = count->kind == COUNT_ESTIMATED};
    if (count->kind == COUNT_COST && count->site >= METRIC_COUNT)
        return false;
    *(count->kind == COUNT_COST ? &counted.costs[count->site] : &counted.count) = count->count;
    if (!path_init(&counted.path, subject->function, count->path, count_is_prefix(count) ? count->site : NO_NODE)) {
        path_clear(&counted.path);
        return false;
    }
    g_array_append_val(count->kind == COUNT_INHERITED ? subject->inherited : subject->paths, counted);
    return true;
}

static void add_count(Project *project, Subject *subject, const Count *count)
{
    if (count->kind == COUNT_COLD)
        subject->cold += count->count;
    else if (count->kind == COUNT_CALLEE)
        subject->callees = g_array_append_vals(subject->callees ? subject->callees : counts_new(), count, 1);
    else if (!(count->kind == COUNT_EDGE ? add_edge_count : add_path_count)(subject, count))
        project->unreadable += count->count;
    else if (count->kind == COUNT_COST)
        project->has_metric[count->site] = true;
    project->has_mode[MODE_EDGES] |= count->kind == COUNT_EDGE && subject->function->scheme.mode != MODE_MACHINE;
    project->has_mode[MODE_TARGETED] |= count->kind == COUNT_COLD || count->kind == COUNT_ESTIMATED;
}

static int compare_counted(const void *left, const void *right)
{
    return path_compare(&((const CountedPath *)left)->path, &((const CountedPath *)right)->path);
}

/* Leaves each path once, with all that is known of it. A snapshot may have a path's cost just before its count. */
static void gather_paths(GArray *paths)
{
    g_array_sort(paths, compare_counted);
    CountedPath *all = (CountedPath *)paths->data;
    guint kept = 0;
    for (guint i = 0; i < paths->len;) {
        CountedPath sum = all[i];
        all[i].path.edges = NULL;
        for (i++; i < paths->len && !compare_counted(&sum, &all[i]); i++) {
            sum.count += all[i].count;
            sum.is_estimate |= all[i].is_estimate;
            for (Metric metric = 0; metric < METRIC_COUNT; metric++)
                sum.costs[metric] += all[i].costs[metric];
            path_clear(&all[i].path);
        }
        if (sum.count)
            all[kept++] = sum;
        else
            path_clear(&sum.path);
    }
    g_array_set_size(paths, kept);
}

static uint64_t count_entries(const GArray *paths)
{
    uint64_t entries = 0;
    for (guint i = 0; i < paths->len; i++) {
        const CountedPath *counted = &g_array_index(paths, CountedPath, i);
        entries += counted->path.first == 0 ? counted->count : 0;
    }
    return entries;
}

static void add_counts(Project *project, GHashTable *subjects, GHashTable *outdated, const Counts *counts)
{
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        Subject *subject = g_hash_table_lookup(subjects, &count->function);
        void *old = NULL;
        if (subject)
            add_count(project, subject, count);
        else if (g_hash_table_steal_extended(outdated, &count->function, NULL, &old))
            g_ptr_array_add(project->set_aside, old);
    }
    for (guint i = 0; i < project->subjects->len; i++) {
        Subject *subject = project->subjects->pdata[i];
        gather_paths(subject->paths);
        const uint64_t entries = count_entries(subject->paths), inherited = count_entries(subject->inherited);
        subject->calls = entries - MIN(entries, inherited) + (subject->edge_counts ? subject->edge_counts[0] : 0);
        subject->lacks_records =
            subject->function->scheme.mode == MODE_MACHINE && project->profile->losses & LOSS_BRANCHES;
        project->has_mode[subject->function->scheme.mode] = true;
    }
}

static void find_variants(const GPtrArray *subjects)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(function_hash_name, functions_share_name);
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i], *other = g_hash_table_lookup(by_name, subject->function);
        if (other)
            subject->is_variant = other->is_variant = true;
        g_hash_table_insert(by_name, (void *)subject->function, subject);
    }
}

/* Where the counts are only of older versions of a function, the newest of those becomes current. */
static void prefer_what_ran(GArray *versions, const Counts *counts)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_int64_hash, g_int64_equal),
                          current = g_hash_table_new(function_hash_name, functions_share_name),
                          older = g_hash_table_new(function_hash_name, functions_share_name);
    for (guint i = 0; i < counts->len; i++)
        g_hash_table_add(keys, &g_array_index(counts, Count, i).function);
    Version *all = (Version *)versions->data;
    for (guint i = versions->len; i--;)
        if (g_hash_table_contains(keys, &all[i].function->key))
            g_hash_table_add(all[i].current ? current : older, (void *)all[i].function);
    for (guint i = 0; i < versions->len; i++) {
        const Function *newest = g_hash_table_lookup(older, all[i].function);
        if (newest && !g_hash_table_contains(current, newest))
            all[i].current = all[i].function->key == newest->key;
    }
}

static void find_path_builds(GHashTable *subjects, const GArray *versions)
{
    for (guint i = 0; i < versions->len; i++) {
        const Function *function = g_array_index(versions, Version, i).function;
        Subject *subject = g_hash_table_lookup(subjects, &function->key);
        if (subject && function->scheme.mode != MODE_EDGES && function->scheme.mode != MODE_MACHINE)
            subject->counts_paths = true;
    }
}

void project_sort(Project *project)
{
    find_variants(project->subjects);
    g_ptr_array_sort(project->subjects, compare_subjects);
}

Project *project_new(const Profile *profile)
{
    g_autoptr(GArray) counts = profile_total_counts(profile);
    return project_of_counts(profile, counts, false);
}

Project *project_of_counts(const Profile *profile, const Counts *counts, bool keeps_old_versions)
{
    Project *project = g_new(Project, 1);
    *project = (Project){.profile = profile,
                         .subjects = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free),
                         .set_aside = g_ptr_array_new()};
    g_autoptr(GHashTable) subjects = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) outdated = g_hash_table_new(g_int64_hash, g_int64_equal);

    g_autoptr(GArray) versions = newest_versions(profile);
    if (keeps_old_versions)
        prefer_what_ran(versions, counts);
    for (guint i = 0; i < versions->len; i++) {
        const Version *version = &g_array_index(versions, Version, i);
        void *key = (void *)&version->function->key;
        if (!version->current) {
            g_hash_table_insert(outdated, key, (void *)version->function);
        } else if (!g_hash_table_contains(subjects, key)) {
            Subject *subject = subject_new(version->function, version->unit);
            const uint64_t id = verdicts_id(version->function->context, version->function->key);
            subject->verdicts = g_hash_table_lookup(profile->verdicts, &id);
            g_hash_table_insert(subjects, key, subject);
            g_ptr_array_add(project->subjects, subject);
        } else {
            Subject *subject = g_hash_table_lookup(subjects, key);
            subject->copies_differ |= subject->function->context != version->function->context;
        }
    }
    find_path_builds(subjects, versions);
    add_counts(project, subjects, outdated, counts);
    project_sort(project);
    g_ptr_array_sort(project->set_aside, compare_functions);
    return project;
}

void project_free(Project *project)
{
    g_ptr_array_unref(project->subjects);
    g_ptr_array_unref(project->set_aside);
    g_free(project);
}

bool subject_lacks_paths(const Subject *subject)
{
    return !subject->paths->len && (subject->edge_counts || !subject->counts_paths);
}

const CountedPath *subject_find_path(const Subject *subject, const Path *path)
{
    guint index = 0;
    return g_array_binary_search(subject->paths, &(CountedPath){.path = *path}, compare_counted, &index)
               ? &g_array_index(subject->paths, CountedPath, index)
               : NULL;
}

uint64_t subject_count_paths(const Subject *subject)
{
    uint64_t count = subject->cold;
    for (guint i = 0; i < subject->paths->len; i++)
        count += g_array_index(subject->paths, CountedPath, i).count;
    return count;
}
