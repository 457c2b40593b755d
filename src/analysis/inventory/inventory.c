#include "analysis/inventory/inventory.h"

#include "model/project/history.h"

static int compare_builds(const void *left, const void *right)
{
    const Build *first = *(Build *const *)left, *second = *(Build *const *)right;
    const int order = strcmp(first->path, second->path);
    return order ? order : build_compare_ages(first, second);
}

static int compare_runs(const void *left, const void *right)
{
    return COMPARE((*(Run *const *)left)->started_ns, (*(Run *const *)right)->started_ns);
}

static GPtrArray *sorted_values(GHashTable *table, GCompareFunc compare)
{
    GPtrArray *values = values_by_id(table);
    g_ptr_array_sort(values, compare);
    return values;
}

bool build_is_replaced(const GPtrArray *builds, guint i)
{
    return i + 1 < builds->len && ((Build *)builds->pdata[i + 1])->path == ((Build *)builds->pdata[i])->path;
}

GArray *builds_to_list(const GPtrArray *builds, guint most)
{
    GArray *listed = g_array_new(false, false, sizeof(guint));
    guint surplus = builds->len - MIN(builds->len, most);
    for (guint i = 0; i < builds->len && listed->len < most; i++) {
        if (surplus && build_is_replaced(builds, i))
            surplus--;
        else
            g_array_append_val(listed, i);
    }
    return listed;
}

GPtrArray *builds_in_order(const Profile *profile)
{
    return sorted_values(profile->builds, compare_builds);
}

GPtrArray *runs_in_order(const Profile *profile)
{
    return sorted_values(profile->runs, compare_runs);
}
