#include "render/json/branches.h"

#include "analysis/branches/module_counts.h"
#include "render/json/cover.h"
#include "render/json/moves.h"
#include "render/json/records.h"

static Json *json_module(const CodeModule *module, const GArray *counts)
{
    Json *object = json_object_new_object();
    json_set(object, "path", json_text(module->path));
    json_set(object, "build_id",
             json_text(module->code && !*module->build_id ? module->code->build_id : module->build_id));
    json_set_number(object, "records", module->records);
    json_set(object, "kept", json_object_new_boolean(module->is_kept));
    json_set(object, "problem", module->problem ? json_text(module->problem) : NULL);
    g_autoptr(GPtrArray) routines = code_module_gaps(module);
    Json *gaps = json_object_new_array();
    for (guint i = 0; i < routines->len; i++) {
        Json *gap = json_object_new_object();
        json_set(gap, "function", json_text(((const Routine *)routines->pdata[i])->name));
        json_set(gap, "why", json_text(g_hash_table_lookup(module->gaps, routines->pdata[i])));
        json_object_array_add(gaps, gap);
    }
    json_set(object, "unwatched", gaps);
    for (guint i = 0; i < counts->len; i++) {
        const ModuleCounts *one = &g_array_index(counts, ModuleCounts, i);
        if (one->module != module)
            continue;
        json_set(object, "functions", json_ratio(one->functions));
        json_set(object, "lines", json_ratio(one->lines));
        json_set(object, "branches", json_ratio(one->branches));
        json_set_number(object, "inferred", one->inferred);
    }
    return object;
}

static Json *json_hot_run(const HotRun *run)
{
    g_autoptr(GArray) moves = hot_run_moves(run);
    Json *object = json_object_new_object();
    json_set(object, "function", json_text(hot_run_routine(run)->name));
    json_set(object, "share", json_object_new_double(run->share));
    json_set_number(object, "seen", run->seen);
    json_set(object, "steps", json_moves(moves));
    return object;
}

Json *json_branches(const BranchReport *report)
{
    Json *object = json_record_totals(report->totals, report->run), *modules = json_object_new_array(),
         *paths = json_object_new_array();
    json_set(object, "lower_bound", json_object_new_boolean(report->is_partial));
    json_set_number(object, "rejected", report->rejected);
    json_set_number(object, "cut_short", report->totals->cut_short);
    g_autoptr(GPtrArray) ran = modules_that_ran(report->modules);
    for (guint i = 0; i < ran->len; i++)
        json_object_array_add(modules, json_module(ran->pdata[i], report->counted));
    json_set(object, "modules", modules);
    for (guint i = 0; i < report->hottest->len; i++)
        json_object_array_add(paths, json_hot_run(&g_array_index(report->hottest, HotRun, i)));
    json_set(object, "hot_paths", paths);
    return object;
}
