#include "model/project/project.h"

#include "abi/files.h"
#include "abi/probe.h"
#include "model/project/counterparts.h"

static GArray *counted_paths_new(void)
{
    GArray *paths = g_array_new(false, false, sizeof(CountedPath));
    g_array_set_clear_func(paths, (GDestroyNotify)path_clear);
    return paths;
}

FunctionProfile *function_profile_new(const Function *function, const Unit *unit)
{
    const FunctionProfile profiled = {
        .function = function, .unit = unit, .paths = counted_paths_new(), .inherited = counted_paths_new()};
    return g_memdup2(&profiled, sizeof profiled);
}

void function_profile_free(FunctionProfile *profiled)
{
    g_clear_pointer(&profiled->uncompiled, g_array_unref);
    g_array_unref(profiled->paths);
    g_array_unref(profiled->inherited);
    g_free(profiled->edge_counts);
    g_clear_pointer(&profiled->callees, g_array_unref);
    g_clear_pointer(&profiled->sizes, g_array_unref);
    g_free(profiled);
}

static int compare_profiled(const void *left, const void *right)
{
    return function_compare((*(FunctionProfile *const *)left)->function, (*(FunctionProfile *const *)right)->function);
}

static int compare_functions(const void *left, const void *right)
{
    return function_compare(*(Function *const *)left, *(Function *const *)right);
}

static bool add_edge_count(FunctionProfile *profiled, const Count *count)
{
    const uint32_t edge_count = profiled->function->graph->edge_count;
    if (count->edge >= edge_count)
        return false;
    profiled->edge_counts = profiled->edge_counts ? profiled->edge_counts : g_new0(uint64_t, edge_count);
    profiled->edge_counts[count->edge] += count->count;
    return true;
}

static bool add_path_count(FunctionProfile *profiled, const Count *count)
{
    CountedPath counted = {.is_estimate = count->kind == COUNT_ESTIMATED};
    if (count->kind == COUNT_COST && count->metric >= METRIC_COUNT)
        return false;
    *(count->kind == COUNT_COST ? &counted.costs[count->metric] : &counted.count) = count->count;
    if (!path_init(&counted.path, profiled->function, count->path, count_is_prefix(count) ? count->site : NO_NODE)) {
        path_clear(&counted.path);
        return false;
    }
    g_array_append_val(count->kind == COUNT_INHERITED ? profiled->inherited : profiled->paths, counted);
    return true;
}

static void add_count(Project *project, FunctionProfile *profiled, const Count *count)
{
    if (count->kind == COUNT_COLD)
        profiled->cold += count->count;
    else if (count->kind == COUNT_CALLEE && count->site == SIZES_SITE)
        profiled->sizes = g_array_append_vals(profiled->sizes ? profiled->sizes : counts_new(), count, 1);
    else if (count->kind == COUNT_CALLEE)
        profiled->callees = g_array_append_vals(profiled->callees ? profiled->callees : counts_new(), count, 1);
    else if (!(count->kind == COUNT_EDGE ? add_edge_count : add_path_count)(profiled, count))
        project->unreadable += count->count;
    else if (count->kind == COUNT_COST)
        project->has_metric[count->metric] = true;
    /* A count may be from an older build of the same code, in another mode. */
    project->has_mode[MODE_EDGES] |=
        count->kind == COUNT_EDGE && function_mode(profiled->function)->origin == MAPPED_WITH_PROBES;
    project->has_mode[MODE_TARGETED] |= count->kind == COUNT_COLD || count->kind == COUNT_ESTIMATED;
}

static int compare_counted(const void *left, const void *right)
{
    return path_compare(&((const CountedPath *)left)->path, &((const CountedPath *)right)->path);
}

/* A snapshot may have a path's cost just before its count. */
void counted_paths_gather(GArray *paths)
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

static void add_counts(Project *project, GHashTable *functions, GHashTable *outdated, const Counts *counts)
{
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        FunctionProfile *profiled = g_hash_table_lookup(functions, &count->function);
        void *old = NULL;
        if (count_is_of_samples(count))
            g_array_append_vals(project->samples, count, count->metric < METRIC_COUNT);
        else if (profiled)
            add_count(project, profiled, count);
        else if (g_hash_table_steal_extended(outdated, &count->function, NULL, &old))
            g_ptr_array_add(project->set_aside, old);
    }
    for (guint i = 0; i < project->functions->len; i++) {
        FunctionProfile *profiled = project->functions->pdata[i];
        counted_paths_gather(profiled->paths);
        const bool is_machine_code = function_mode(profiled->function)->origin == MAPPED_FROM_BINARY;
        profiled->lacks_counts = is_machine_code && project->profile->losses & LOSS_COUNTS;
        for (EdgeId id = 0;
             profiled->lacks_counts && profiled->edge_counts && id < profiled->function->graph->edge_count; id++)
            profiled->edge_counts[id] = profiled->edge_counts[id] != 0;
        const uint64_t entries = count_entries(profiled->paths), inherited = count_entries(profiled->inherited);
        profiled->calls = entries - MIN(entries, inherited) + (profiled->edge_counts ? profiled->edge_counts[0] : 0);
        profiled->lacks_records = is_machine_code && project->profile->losses & LOSS_BRANCHES;
        project->has_mode[profiled->function->scheme.mode] = true;
    }
}

static void find_variants(const GPtrArray *functions)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(function_hash_name, functions_share_name);
    for (guint i = 0; i < functions->len; i++) {
        FunctionProfile *profiled = functions->pdata[i], *other = g_hash_table_lookup(by_name, profiled->function);
        if (other)
            profiled->is_variant = other->is_variant = true;
        g_hash_table_insert(by_name, (void *)profiled->function, profiled);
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

static bool holds_only_edges(Mode mode)
{
    return mode_holds(mode, HOLDS_EDGES) && !mode_holds(mode, HOLDS_PATHS);
}

static void find_path_builds(GHashTable *functions, const GArray *versions)
{
    for (guint i = 0; i < versions->len; i++) {
        const Function *function = g_array_index(versions, Version, i).function;
        FunctionProfile *profiled = g_hash_table_lookup(functions, &function->key);
        if (profiled && !holds_only_edges(function->scheme.mode))
            profiled->counts_paths = true;
    }
}

void project_sort(Project *project)
{
    find_variants(project->functions);
    g_ptr_array_sort(project->functions, compare_profiled);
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
                         .functions = g_ptr_array_new_with_free_func((GDestroyNotify)function_profile_free),
                         .set_aside = g_ptr_array_new(),
                         .samples = counts_new()};
    g_autoptr(GHashTable) functions = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) outdated = g_hash_table_new(g_int64_hash, g_int64_equal);

    g_autoptr(GArray) versions = newest_versions(profile);
    if (keeps_old_versions)
        prefer_what_ran(versions, counts);
    g_autoptr(GArray) joined = counterparts_join(versions, counts, profile);
    for (guint i = 0; i < versions->len; i++) {
        const Version *version = &g_array_index(versions, Version, i);
        void *key = (void *)&version->function->key;
        if (!version->current) {
            g_hash_table_insert(outdated, key, (void *)version->function);
            continue;
        }
        FunctionProfile *profiled = g_hash_table_lookup(functions, key);
        if (!profiled) {
            g_ptr_array_add(project->functions, profiled = function_profile_new(version->function, version->unit));
            g_hash_table_insert(functions, key, profiled);
        }
        profiled->copies_differ |= profiled->function->context != version->function->context;
        const uint64_t id = verdicts_id(version->function->context, version->function->key);
        profiled->verdicts = profiled->verdicts ? profiled->verdicts : g_hash_table_lookup(profile->verdicts, &id);
    }
    find_path_builds(functions, versions);
    add_counts(project, functions, outdated, joined ? joined : counts);
    project_sort(project);
    g_ptr_array_sort(project->set_aside, compare_functions);
    return project;
}

void project_free(Project *project)
{
    g_ptr_array_unref(project->functions);
    g_ptr_array_unref(project->set_aside);
    g_array_unref(project->samples);
    g_free(project);
}

bool profiled_lacks_paths(const FunctionProfile *profiled)
{
    return !profiled->paths->len && (profiled->edge_counts || !profiled->counts_paths);
}

const CountedPath *profiled_find_path(const FunctionProfile *profiled, const Path *path)
{
    guint index = 0;
    return g_array_binary_search(profiled->paths, &(CountedPath){.path = *path}, compare_counted, &index)
               ? &g_array_index(profiled->paths, CountedPath, index)
               : NULL;
}

uint64_t profiled_path_count(const FunctionProfile *profiled)
{
    uint64_t count = profiled->cold;
    for (guint i = 0; i < profiled->paths->len; i++)
        count += g_array_index(profiled->paths, CountedPath, i).count;
    return count;
}

bool project_holds(const Project *project, unsigned data_flags)
{
    for (Mode mode = 0; mode < MODE_COUNT; mode++)
        if (project->has_mode[mode] && mode_holds(mode, data_flags))
            return true;
    return false;
}

const ModeInfo *project_mode_without(const Project *project, unsigned data_flags)
{
    for (Mode mode = 0; mode < MODE_COUNT; mode++)
        if (project->has_mode[mode] && mode_holds(mode, HOLDS_EDGES) && !mode_holds(mode, data_flags))
            return mode_info(mode);
    return NULL;
}

bool project_has_counts_from(const Project *project, MapOrigin origin)
{
    for (Mode mode = 0; mode < MODE_COUNT; mode++)
        if (project->has_mode[mode] && mode_holds(mode, HOLDS_EDGES) && mode_info(mode)->origin == origin)
            return true;
    return false;
}
