#include "render/json/cover.h"

#include "analysis/coverage/missing.h"
#include "analysis/coverage/witnesses.h"
#include "model/project/select.h"
#include "render/json/verdicts.h"
#include "render/text/cover.h"

#include <math.h>

Json *json_ratio(Ratio ratio)
{
    Json *object = json_object_new_object();
    json_set_number(object, "covered", ratio.covered);
    json_set_number(object, "total", ratio.total);
    return object;
}

static Json *json_percent(double percent)
{
    return isnan(percent) ? NULL : json_object_new_double(percent);
}

static Json *with_totals(Json *object, const Totals *totals)
{
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++) {
        Json *figures = json_ratio(totals->kinds[kind]);
        json_set(figures, "percent", json_percent(totals_percent(totals, kind)));
        if (kind == KIND_PATHS) {
            json_set(figures, "total", json_take_text(decimal_of(totals->paths)));
            json_set_number(figures, "infeasible", totals->impossible);
            json_set_number(figures, "functions_without_paths", totals->without_paths);
        }
        if (kind == KIND_PATHS || totals_are_at_least(totals, kind))
            json_set(figures, "covered_is_lower_bound", json_object_new_boolean(totals_are_at_least(totals, kind)));
        json_set(object, coverage_kinds[kind].name, figures);
    }
    return object;
}

static Json *json_missing_paths(const GArray *paths)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < paths->len; i++) {
        const MissingPath *missing = &g_array_index(paths, MissingPath, i);
        g_autoptr(GArray) differences = missing_path_differences(missing);
        Json *object = json_path(&missing->path, 0);
        json_set(object, "nearest", missing->nearest ? json_take_text(path_id(missing->nearest)) : NULL);
        json_set(object, "differences", json_choices(missing->path.function, differences));
        json_set(object, "verdict", json_text(verdict_names[missing->verdict]));
        json_set_number(object, "new_statements", missing->new_statements);
        json_set_number(object, "new_branches", missing->new_branches);
        json_set_number(object, "new_def_use", missing->new_pairs);
        json_object_array_add(array, object);
    }
    return array;
}

static Json *json_access(const Function *function, Position at)
{
    Json *object = json_object_new_object();
    json_set_line(object, function, at);
    json_set_number(object, "column", at.column);
    return object;
}

static Json *json_pairs(const Function *function, const GArray *pairs)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        Json *object = json_object_new_object();
        json_set(object, "variable", json_text(function->variables[pair->use->variable]));
        json_set(object, "definition", pair->definition ? json_access(function, pair->definition->at) : NULL);
        if (!pair->definition)
            json_set_line_as(object, "carried_at", "carried_file", function, function->steps[pair->start].at);
        json_set(object, "use", json_access(function, pair->use->at));
        json_object_array_add(array, object);
    }
    return array;
}

static Json *json_function(const FunctionCoverage *function)
{
    Json *object = with_totals(json_name_and_place(function->profiled->function), &function->totals);
    json_object_object_del(object, coverage_kinds[KIND_FUNCTIONS].name);
    if (function->profiled->is_variant)
        json_set(object, "variant", json_take_text(variant_name(function->profiled->function)));
    json_set_number(object, "calls", function->profiled->calls);
    if (function->by_basis)
        json_set(json_object_object_get(object, coverage_kinds[KIND_PATHS].name), "basis", json_ratio(function->score));
    json_set(object, "missing_paths", json_missing_paths(function->missing));
    json_set(object, "missing_def_use", json_pairs(function->profiled->function, function->missing_pairs));
    json_set(object, "impossible_outcomes", json_dead_outcomes(function->profiled->function, function->dead));
    if (function->completing)
        json_set(object, "completing_paths", json_missing_paths(function->completing));
    return object;
}

static Json *json_checks(const GArray *checks)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < checks->len; i++) {
        const Threshold *check = &g_array_index(checks, Threshold, i);
        Json *object = json_object_new_object();
        json_set(object, "kind", json_text(coverage_kinds[check->kind].name));
        json_set(object, "threshold", json_percent(check->percent));
        json_set(object, "passed", json_object_new_boolean(check->passed));
        json_object_array_add(array, object);
    }
    return array;
}

void cover_write_json(FILE *stream, const Coverage *coverage, const GArray *checks)
{
    Json *files = json_object_new_array(), *overview = json_object_new_object();
    for (guint i = 0; i < coverage->files->len; i++) {
        const FileCoverage *file = &g_array_index(coverage->files, FileCoverage, i);
        Json *object = json_object_new_object();
        json_set(object, "file", json_text(file->path));
        json_object_array_add(files, with_totals(object, &file->totals));
    }
    json_set(overview, "totals", with_totals(json_object_new_object(), &coverage->totals));
    json_set(overview, "checks", json_checks(checks));
    json_set(overview, "files", files);
    json_open_with_array(stream, overview, "functions");
    for (guint i = 0; i < coverage->functions->len; i++)
        json_write_element(stream, i, json_function(&g_array_index(coverage->functions, FunctionCoverage, i)));
    fputs("]}\n", stream);
}

void witnesses_write_json(FILE *stream, const Path *path, const GArray *witnesses)
{
    Json *runs = json_object_new_array();
    uint64_t total = 0;
    for (guint i = 0; i < witnesses->len; i++) {
        const Witness *witness = &g_array_index(witnesses, Witness, i);
        Json *run = json_object_new_object();
        json_set(run, "id", witness->run ? json_id(witness->run->id) : NULL);
        json_set(run, "label", witness->run ? json_text(witness->run->label) : NULL);
        json_set_number(run, "count", witness->count);
        json_object_array_add(runs, run);
        total += witness->count;
    }
    Json *object = json_name_and_place(path->function);
    json_set(object, "path", json_path(path, total));
    json_set(object, "runs", runs);
    json_write_line(stream, object);
}
