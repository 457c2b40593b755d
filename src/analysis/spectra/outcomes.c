#include "analysis/spectra/outcomes.h"

#include "analysis/spectra/spectra.h"

static bool ran_any(const Run *run, GHashTable *functions)
{
    for (guint i = 0; g_hash_table_size(functions) && i < run->counts->len; i++)
        if (g_hash_table_contains(functions, &g_array_index(run->counts, Count, i).function))
            return true;
    return false;
}

static int by_test_then_newest(const void *left, const void *right)
{
    const Run *first = *(Run *const *)left, *second = *(Run *const *)right;
    const int order = run_compare_kinds(first, second);
    return order ? order : COMPARE(second->started_ns, first->started_ns);
}

static bool was_linked_between(const GPtrArray *builds, const Run *earlier, const Run *later)
{
    for (guint i = 0; earlier != later && i < builds->len; i++) {
        const uint64_t linked = ((const Build *)builds->pdata[i])->linked_ns;
        if (earlier->started_ns < linked && linked <= later->started_ns)
            return true;
    }
    return false;
}

/* The ids of runs whose processes have all gone, and one of them by dying. */
static GHashTable *runs_that_died(const Profile *profile)
{
    GHashTable *died = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) processes = values_by_id(profile->processes);
    for (guint i = 0; i < processes->len; i++)
        if (((const Process *)processes->pdata[i])->fate == PROCESS_DIED)
            g_hash_table_add(died, &((Process *)processes->pdata[i])->run);
    for (guint i = 0; i < processes->len; i++)
        if (((const Process *)processes->pdata[i])->fate == PROCESS_RUNNING)
            g_hash_table_remove(died, &((Process *)processes->pdata[i])->run);
    return died;
}

Outcomes outcomes_of(const Project *project)
{
    Outcomes outcomes = {.runs = g_ptr_array_new()};
    g_autoptr(GHashTable) died = runs_that_died(project->profile), old = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < project->set_aside->len; i++)
        g_hash_table_add(old, &((Function *)project->set_aside->pdata[i])->key);
    g_autoptr(GPtrArray) runs = profile_labelled_runs(project->profile),
                         builds = values_by_id(project->profile->builds);
    g_ptr_array_sort(runs, by_test_then_newest);
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < runs->len; i++)
        g_hash_table_add(hosts, &((Run *)runs->pdata[i])->parent);
    const Run *newest = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        /* It has only what ran around its tests, and fails when one of them does. */
        if (g_hash_table_contains(hosts, &run->id))
            continue;
        newest = newest && !run_compare_kinds(newest, run) ? newest : run;
        if (run->ending == ENDED_UNKNOWN && !g_hash_table_contains(died, &run->id)) {
            outcomes.omitted[OMITTED_UNENDED]++;
        } else if (!run->counts->len) {
            outcomes.omitted[OMITTED_UNPROBED]++;
        } else if (ran_any(run, old) || was_linked_between(builds, run, newest)) {
            outcomes.omitted[OMITTED_OUTDATED]++;
        } else {
            g_ptr_array_add(outcomes.runs, (void *)run);
            outcomes.failed += run_has_failed(run);
        }
    }
    return outcomes;
}

void outcomes_clear(Outcomes *outcomes)
{
    g_ptr_array_unref(outcomes->runs);
}

bool outcomes_share_code(const Outcomes *outcomes)
{
    g_autoptr(GHashTable) in_failures = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < outcomes->runs->len; i++) {
        const Run *run = outcomes->runs->pdata[i];
        for (guint j = 0; run_has_failed(run) && j < run->counts->len; j++)
            g_hash_table_add(in_failures, &g_array_index(run->counts, Count, j).function);
    }
    for (guint i = 0; i < outcomes->runs->len; i++)
        if (!run_has_failed(outcomes->runs->pdata[i]) && ran_any(outcomes->runs->pdata[i], in_failures))
            return true;
    return false;
}
