#include "model/project.h"

#include "model/newest.h"

static GArray *counted_paths_new(void)
{
    GArray *paths = g_array_new(false, false, sizeof(CountedPath));
    g_array_set_clear_func(paths, (GDestroyNotify)path_clear);
    return paths;
}

static void subject_free(Subject *subject)
{
    g_array_unref(subject->paths);
    g_array_unref(subject->inherited);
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

static void add_count(Project *project, Subject *subject, const Count *count)
{
    CountedPath counted = {.count = count->count};
    const bool is_finished = count->kind == COUNT_FINISHED;
    /* Each path has one way to be stored, so that no Subject lists it twice. */
    if (!path_init(&counted.path, subject->function, count->path, is_finished ? NO_NODE : count->site) ||
        is_finished == path_is_unfinished(&counted.path) || (is_finished ? count->site != 0 : count->site == NO_NODE)) {
        path_clear(&counted.path);
        project->unreadable += count->count;
        return;
    }
    g_array_append_val(count->kind == COUNT_INHERITED ? subject->inherited : subject->paths, counted);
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

static void add_counts(Project *project, GHashTable *subjects, GHashTable *outdated)
{
    g_autoptr(GArray) counts = profile_total_counts(project->profile);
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
        const uint64_t entries = count_entries(subject->paths), inherited = count_entries(subject->inherited);
        subject->calls = entries - MIN(entries, inherited);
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

Project *project_new(const Profile *profile)
{
    Project *project = g_new(Project, 1);
    *project = (Project){profile, g_ptr_array_new_with_free_func((GDestroyNotify)subject_free), g_ptr_array_new(), 0};
    g_autoptr(GHashTable) subjects = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) outdated = g_hash_table_new(g_int64_hash, g_int64_equal);

    g_autoptr(GArray) versions = newest_versions(profile);
    for (guint i = 0; i < versions->len; i++) {
        const Version *version = &g_array_index(versions, Version, i);
        void *key = (void *)&version->function->key;
        if (!version->current) {
            g_hash_table_insert(outdated, key, (void *)version->function);
        } else if (!g_hash_table_contains(subjects, key)) {
            Subject *subject = g_new(Subject, 1);
            const uint64_t id = verdicts_id(version->function->context, version->function->key);
            *subject = (Subject){version->function,
                                 version->unit,
                                 0,
                                 false,
                                 counted_paths_new(),
                                 counted_paths_new(),
                                 g_hash_table_lookup(profile->verdicts, &id),
                                 false};
            g_hash_table_insert(subjects, key, subject);
            g_ptr_array_add(project->subjects, subject);
        } else {
            Subject *subject = g_hash_table_lookup(subjects, key);
            subject->copies_differ |= subject->function->context != version->function->context;
        }
    }
    add_counts(project, subjects, outdated);
    find_variants(project->subjects);
    g_ptr_array_sort(project->subjects, compare_subjects);
    g_ptr_array_sort(project->set_aside, compare_functions);
    return project;
}

void project_free(Project *project)
{
    g_ptr_array_unref(project->subjects);
    g_ptr_array_unref(project->set_aside);
    g_free(project);
}
