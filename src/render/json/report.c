#include "render/json/report.h"

#include "render/json/verdicts.h"

static void add_certainty(Json *path, const HotPaths *hot, const CountedPath *counted)
{
    json_set(path, "share", json_object_new_double(hot_share(hot, path_weight(counted, hot->by))));
    json_set(path, "margin", json_object_new_double(hot_margin(hot, counted)));
    if (hot->by == METRIC_TIME)
        json_set_number(path, "probes_ns", (uint64_t)counted->probe_time);
    json_set(path, "samples", json_object_new_double(counted->samples[hot->by]));
    json_set(path, "shared_samples", json_object_new_double(counted->shared_samples[hot->by]));
}

static void write_function(FILE *stream, const HotPaths *hot, const FunctionProfile *profiled, const GPtrArray *paths)
{
    const Function *function = profiled->function;
    g_auto(Feasibility) feasibility = feasibility_of(profiled);
    Json *object = json_name_and_place(function);
    json_set_number(object, "calls", profiled->calls);
    json_set(object, "potential_paths", json_potential_paths(function));
    if (profiled_is_estimate(profiled))
        json_set(object, "estimated", json_object_new_boolean(true));
    if (profiled->cold)
        json_set_number(object, "cold", profiled->cold);
    if (profiled->verdicts) {
        g_autoptr(GArray) dead = dead_outcomes(&feasibility);
        json_set_number(object, "infeasible_paths", feasibility.counts[VERDICT_INFEASIBLE]);
        json_set(object, "impossible_outcomes", json_dead_outcomes(function, dead));
    }

    json_open_with_array(stream, object, "paths");
    for (guint i = 0; i < paths->len; i++) {
        fputs(i ? "," : "", stream);
        const CountedPath *counted = paths->pdata[i];
        const bool is_in_doubt = !counted->count && counted->path.site == NO_NODE;
        const PathVerdict *path_verdict = is_in_doubt ? feasibility_find(&feasibility, counted->path.number) : NULL;
        Json *path = json_counted_path(counted);
        if (hot->samples > 0)
            add_certainty(path, hot, counted);
        json_write(stream, path_verdict ? json_with_path_verdict(path, function, path_verdict) : path);
    }
    fputs("]}", stream);
}

static Json *json_overview(const Project *project, const HotPaths *hot)
{
    static const char *const share_keys[SHARE_COUNT] = {"paths_for_50", "paths_for_90", "paths_for_99"};
    Json *totals = json_object_new_object();
    json_set(totals, "work", json_take_text(g_strdup_printf("%.0Lf", hot->work)));
    json_set_number(totals, "executed_paths", hot->ranked->len);
    json_set(totals, "potential_paths", json_take_text(decimal_of(hot->potential_paths)));
    for (int share = 0; share < SHARE_COUNT; share++)
        json_set_number(totals, share_keys[share], hot->paths_for_share[share]);

    json_set(totals, "by", json_text(metric_names[hot->by]));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (project->sampling[metric].was_sampled)
            json_set_number(totals, json_metric_keys[metric], (uint64_t)project->sampling[metric].amount);
    const Sampling *sampling = &project->sampling[hot->by == BY_WORK ? METRIC_TIME : hot->by];
    if (sampling->was_sampled)
        json_set_number(totals, "samples", sampling->samples);

    if (project_holds(project, HOLDS_ESTIMATES)) {
        json_set(totals, "estimated_share",
                 json_object_new_double((double)hot->estimated / (double)MAX(hot->count, 1)));
        json_set(totals, "cold_share", json_object_new_double((double)hot->cold / (double)MAX(hot->count, 1)));
    }

    Json *set_aside = json_object_new_array();
    for (guint i = 0; i < project->set_aside->len; i++)
        json_object_array_add(set_aside, json_name_and_place(project->set_aside->pdata[i]));
    Json *overview = json_object_new_object();
    json_set(overview, "totals", totals);
    json_set(overview, "set_aside", set_aside);
    return overview;
}

static GPtrArray *paths_for(GHashTable *paths, GPtrArray *order, const FunctionProfile *profiled)
{
    if (!g_hash_table_contains(paths, profiled)) {
        g_hash_table_insert(paths, (void *)profiled, g_ptr_array_new());
        g_ptr_array_add(order, (void *)profiled);
    }
    return g_hash_table_lookup(paths, profiled);
}

void report_write_json(FILE *stream, const Project *project, const HotPaths *hot, guint top, const GPtrArray *idle)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (guint i = 0; i < MIN(top, hot->ranked->len); i++) {
        const HotPath *ranked = &g_array_index(hot->ranked, HotPath, i);
        g_ptr_array_add(paths_for(paths, order, ranked->profiled), (void *)ranked->counted);
    }
    for (guint i = 0; idle && i < idle->len; i++)
        paths_for(paths, order, idle->pdata[i]);

    json_open_with_array(stream, json_overview(project, hot), "functions");
    for (guint i = 0; i < order->len; i++) {
        fputs(i ? ",\n" : "\n", stream);
        write_function(stream, hot, order->pdata[i], g_hash_table_lookup(paths, order->pdata[i]));
    }
    fputs("]}\n", stream);
}
