#include "render/json/cover.h"

#include "analysis/coverage/missing.h"
#include "analysis/coverage/witnesses.h"
#include "model/project/select.h"
#include "render/json/missing.h"
#include "render/json/verdicts.h"
#include "render/text/coverage/cover.h"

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
        if (kind == KIND_MCDC && totals->without_mcdc)
            json_set_number(figures, "functions_without_mcdc", totals->without_mcdc);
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
    json_object_object_del(object, coverage_kinds[KIND_DEFINITIONS].name);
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
        json_set(object, "kind", json_text(check->subject == OF_LOST ? "lost" : coverage_kinds[check->kind].name));
        json_set(object, "threshold", json_percent(check->limit));
        if (check->subject == OF_EACH_FILE)
            json_set(object, "each_file", json_object_new_boolean(true));
        json_set(object, "passed", json_object_new_boolean(check->passed));
        json_object_array_add(array, object);
    }
    return array;
}

static Json *json_file(const FileCoverage *file)
{
    Json *object = json_object_new_object();
    json_set(object, file->counts ? "file" : "folder", json_text(file->path));
    with_totals(object, &file->totals);
    if (file->counts)
        json_set_missing(object, file->counts);
    return object;
}

void cover_write_json(FILE *stream, const Coverage *coverage, const Baseline *baseline, const GArray *checks)
{
    Json *overview = json_object_new_object(), *folders = json_object_new_array();
    g_autoptr(GArray) by_folder = coverage_by_folder(coverage);
    for (guint i = 0; i < by_folder->len; i++)
        json_object_array_add(folders, json_file(&g_array_index(by_folder, FileCoverage, i)));
    json_set(overview, "totals", with_totals(json_object_new_object(), &coverage->totals));
    json_set(overview, "mcdc_form", json_text(mcdc_form_names[scope_options(coverage->scope)->mcdc]));
    json_set(overview, "checks", json_checks(checks));
    if (baseline) {
        json_set(overview, "base_totals", with_totals(json_object_new_object(), &baseline->base->totals));
        json_set(overview, "lost", json_coverage_changes(baseline->lost));
        json_set(overview, "gained", json_coverage_changes(baseline->gained));
    }
    json_set(overview, "folders", folders);
    json_open_with_array(stream, overview, "files");
    for (guint i = 0; i < coverage->files->len; i++)
        json_write_element(stream, i, json_file(&g_array_index(coverage->files, FileCoverage, i)));
    fputs("],\"functions\":[", stream);
    for (guint i = 0; i < coverage->functions->len; i++)
        json_write_element(stream, i, json_function(&g_array_index(coverage->functions, FunctionCoverage, i)));
    fputs("]}\n", stream);
}

void source_write_json(FILE *stream, const Coverage *coverage, const char *path, const GPtrArray *text, LineRange range)
{
    const FileCoverage *file = coverage_of_file(coverage, path);
    const FileCounts *counts = file ? file->counts : NULL;
    Json *object = file ? json_file(file) : json_object_new_object();
    json_set(object, "file", json_text(path));
    json_open_with_array(stream, object, "source");
    const guint first = text ? MAX(range.first, 1) - 1 : 0, end = text     ? MIN(range.last, text->len)
                                                                  : counts ? counts->lines->len
                                                                           : 0;
    for (guint i = first; i < end; i++) {
        const uint32_t number = text ? i + 1 : g_array_index(counts->lines, LineCount, i).line;
        const LineCount *line = counts ? file_counts_line(counts, number) : NULL;
        Json *row = json_object_new_object();
        json_set_number(row, "line", number);
        json_set(row, "count", line ? json_object_new_uint64(line->count) : NULL);
        json_set(row, "text", text ? json_text(text->pdata[i]) : NULL);
        json_write_element(stream, i - first, row);
    }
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
