#include "render/page/detail.h"

#include "analysis/coverage/missing.h"
#include "model/project/newest.h"
#include "render/diagram.h"
#include "render/json/verdicts.h"
#include "render/page/calls.h"
#include "render/page/file.h"
#include "render/page/lists.h"
#include "render/remarks.h"
#include "render/text/verdicts.h"
#include "render/words.h"

typedef struct {
    const PageContent *content;
    const FunctionProfile *profiled;
    const FunctionSource *source;
    const Diagram *diagram;
    const Feasibility *feasibility;
    GHashTable *linked; /* The ids of paths that must be listed; or null. */
} DetailWriter;

/* As json_path, without what no view shows. */
static Json *json_bare_path(const Path *path)
{
    Json *object = json_object_new_object();
    json_set(object, "id", json_take_text(path_id(path)));
    json_set_number(object, "cost", path->cost);
    json_set(object, "decisions", json_decisions(path));
    return object;
}

static Json *json_flagged(const bool *flags, guint count)
{
    Json *indexes = json_object_new_array();
    for (guint i = 0; i < count; i++)
        if (flags[i])
            json_object_array_add(indexes, json_object_new_uint64(i));
    return indexes;
}

/* Adds to a PATH what it lights up. */
static Json *with_lights(Json *object, const DetailWriter *writer, const Path *path)
{
    g_autofree bool *boxes = diagram_boxes_on(writer->diagram, path),
                    *arrows = diagram_arrows_on(writer->diagram, path);
    Json *lines = json_object_new_array();
    for (guint i = 0; i < writer->source->len; i++) {
        g_autoptr(GArray) passed = path_lines(path, g_array_index(writer->source, SourcePart, i).path);
        json_object_array_add(lines, json_lines(passed));
    }
    json_set(object, "summary", json_take_text(path_summary(path)));
    json_set(object, "lines", lines);
    json_set(object, "boxes", json_flagged(boxes, writer->diagram->boxes->len));
    json_set(object, "arrows", json_flagged(arrows, writer->diagram->arrows->len));
    return object;
}

/* Those that did not finish are listed whatever their weight, since backtraces link to them. */
static Json *json_paths_run(const DetailWriter *writer)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)writer->profiled);
    g_autoptr(HotPaths) hot = hot_paths_new(alone, writer->content->hot->by);
    Json *paths = json_object_new_array();
    for (guint i = 0, unfinished = 0; i < hot->ranked->len; i++) {
        const HotPath *ranked = &g_array_index(hot->ranked, HotPath, i);
        g_autofree char *id = writer->linked ? path_id(&ranked->counted->path) : NULL;
        if (i >= PAGE_PATHS_RUN && !(id && g_hash_table_contains(writer->linked, id)) &&
            !(path_is_unfinished(&ranked->counted->path) && ++unfinished <= PAGE_PATHS_RUN))
            continue;
        Json *path = with_lights(json_bare_path(&ranked->counted->path), writer, &ranked->counted->path);
        json_set(path, "times", json_take_text(count_text(ranked->counted)));
        json_set(path, "share", page_share(hot_share(hot, ranked->weight)));
        if (hot->by != BY_WORK)
            json_set(path, "each", json_take_text(amount_text(ranked->weight / ranked->counted->count, hot->by)));
        json_object_array_add(paths, path);
    }
    return paths;
}

/* As text, since a script's numbers cannot hold all that a C program's can. */
static Json *json_inputs(const SolverResult *solved)
{
    Json *inputs = json_object_new_array();
    for (guint i = 0; i < solved->inputs->len; i++)
        json_object_array_add(inputs, json_take_text(input_text(&g_array_index(solved->inputs, Input, i))));
    return inputs;
}

static Json *json_not_run(const DetailWriter *writer, const MissingPath *missing)
{
    const Function *function = missing->path.function;
    const PathVerdict *path_verdict = feasibility_find(writer->feasibility, missing->path.number);
    g_autoptr(GArray) differences = missing_path_differences(missing);
    Json *path = with_lights(json_bare_path(&missing->path), writer, &missing->path);
    json_set(path, "nearest", missing->nearest ? json_take_text(path_id(missing->nearest)) : NULL);
    json_set(path, "differences", json_choices(function, differences));
    if (path_verdict && path_verdict->solved)
        json_set(json_with_path_verdict(path, function, path_verdict), "inputs", json_inputs(path_verdict->solved));
    return path;
}

/* Those worth a test, and then one impossible path for each conflict. */
static Json *json_paths_not_run(const DetailWriter *writer, const GArray *missing)
{
    Json *paths = json_object_new_array();
    for (guint i = 0; i < missing->len; i++)
        json_object_array_add(paths, json_not_run(writer, &g_array_index(missing, MissingPath, i)));
    g_autoptr(GPtrArray) conflicts = g_ptr_array_new();
    const GArray *path_verdicts = writer->feasibility->path_verdicts;
    for (guint i = 0; i < path_verdicts->len && conflicts->len < PAGE_PATHS_MISSING; i++) {
        const PathVerdict *path_verdict = &g_array_index(path_verdicts, PathVerdict, i);
        if (path_verdict->verdict != VERDICT_INFEASIBLE ||
            g_ptr_array_find_with_equal_func(conflicts, path_verdict->solved->conflict, conflicts_equal, NULL))
            continue;
        g_ptr_array_add(conflicts, path_verdict->solved->conflict);
        MissingPath impossible = missing_path_near(writer->profiled, path_verdict->path);
        json_object_array_add(paths, json_not_run(writer, &impossible));
        path_clear(&impossible.path);
    }
    return paths;
}

static void add_graph(Json *detail, const DetailWriter *writer)
{
    g_auto(EdgeCounts) edge_counts = edge_counts_of(writer->profiled);
    Json *boxes = json_object_new_array(), *arrows = json_object_new_array();
    for (guint i = 0; i < writer->diagram->boxes->len; i++) {
        const Box *box = &g_array_index(writer->diagram->boxes, Box, i);
        Json *object = json_object_new_object(), *label = json_object_new_array();
        for (guint j = 0; j < box->label->len; j++)
            json_object_array_add(label, json_text(box->label->pdata[j]));
        json_set(object, "label", label);
        json_set(object, "ran", json_object_new_boolean(edge_counts.steps[box->first] != 0));
        json_object_array_add(boxes, object);
    }
    for (guint i = 0; i < writer->diagram->arrows->len; i++) {
        const Arrow *arrow = &g_array_index(writer->diagram->arrows, Arrow, i);
        Json *object = json_object_new_object();
        json_set_number(object, "from", arrow->from);
        json_set_number(object, "to", arrow->to);
        json_set(object, "outcome", json_text(arrow->outcome ? arrow->outcome : ""));
        json_set(object, "times",
                 json_take_text(count_or_ran(edge_counts.edges[arrow->edge], writer->profiled->lacks_counts)));
        json_object_array_add(arrows, object);
    }
    json_set(detail, "boxes", boxes);
    json_set(detail, "arrows", arrows);
}

static Json *json_row(const SourceRow *row, bool has_text, bool lacks_counts)
{
    Json *cells = json_object_new_array();
    json_object_array_add(cells, json_object_new_uint64(row->line));
    json_object_array_add(cells, has_text ? json_take_text(printable(row->text)) : NULL);
    if (row->is_counted)
        json_object_array_add(cells, json_take_text(count_or_ran(row->count, lacks_counts)));
    return cells;
}

static Json *json_parts(const FunctionSource *source, const FunctionProfile *profiled, GHashTable *files)
{
    Json *parts = json_object_new_array();
    for (guint i = 0; i < source->len; i++) {
        const SourcePart *part = &g_array_index(source, SourcePart, i);
        Json *object = json_object_new_object(), *rows = json_object_new_array();
        const uint64_t hash = page_file_hash(files, part->path);
        const bool has_text = part->problem || !hash || hash != unit_source_hash(profiled->unit, part->path);
        for (guint j = 0; j < part->rows->len; j++)
            json_object_array_add(rows,
                                  json_row(&g_array_index(part->rows, SourceRow, j), has_text, profiled->lacks_counts));
        json_set(object, "name", json_text(file_for_display(part->path)));
        if (i)
            json_set(object, "file", json_text(part->path));
        json_set(object, "problem", part->problem ? json_text(part->problem) : NULL);
        json_set(object, "rows", rows);
        json_object_array_add(parts, object);
    }
    return parts;
}

static Json *json_unshown(const PageContent *content, const FunctionProfile *profiled)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)profiled);
    g_autoptr(GArray) conditions = conditions_of(alone, content->scope);
    Json *remarks = json_object_new_array();
    for (guint i = 0; profiled_has_run(profiled) && i < conditions->len; i++) {
        const ConditionCount *condition = &g_array_index(conditions, ConditionCount, i);
        if (condition_is_covered(condition))
            continue;
        Json *remark = json_object_new_object();
        json_set_line(remark, profiled->function, condition_decision(condition)->at);
        json_set(remark, "text", json_take_text(unshown_text(condition, in_backquotes)));
        json_object_array_add(remarks, remark);
    }
    return remarks;
}

/* `writer` has its content, its function and its linked paths. `function` is null on one side of a diff. */
static Json *json_detail(DetailWriter writer, const Profile *profile, GHashTable *files,
                         const FunctionCoverage *function)
{
    const PageContent *content = writer.content;
    const FunctionProfile *profiled = writer.profiled;
    g_autoptr(GArray) source = function_source_of(profile, profiled, content->find_source);
    g_auto(Diagram) diagram = diagram_of(profiled->function, source, true);
    g_auto(Feasibility) feasibility = feasibility_of(profiled);
    writer = (DetailWriter){content, profiled, source, &diagram, &feasibility, writer.linked};
    Json *detail = json_object_new_object();
    json_set(detail, "name", json_text(profiled->function->name));
    json_set(detail, "calls_text", json_take_text(calls_text_of(profiled)));
    json_set(detail, "parts", json_parts(source, profiled, files));
    json_set(detail, "holds_paths", json_object_new_boolean(!profiled_lacks_paths(profiled)));
    json_set_number(detail, "path_count", profiled->paths->len);
    json_set(detail, "is_estimate", json_object_new_boolean(profiled_is_estimate(profiled)));
    json_set_number(detail, "cold", profiled->cold);
    json_set(detail, "paths", json_paths_run(&writer));
    add_graph(detail, &writer);
    if (!function)
        return detail;
    json_set_number(detail, "impossible", feasibility.counts[VERDICT_INFEASIBLE]);
    g_autoptr(GArray) missing = coverage_missing_paths(content->coverage, profiled, PAGE_PATHS_MISSING);
    json_set(detail, "missing", json_paths_not_run(&writer, missing));
    json_set(detail, "dead", json_dead_outcomes(profiled->function, function->dead));
    json_set(detail, "unshown", json_unshown(content, profiled));
    json_set(detail, "calls", page_calls_of(content->calls, g_hash_table_lookup(content->calls->by_subject, profiled)));
    if (function->by_basis)
        json_set(
            detail, "basis",
            JSON_ARRAY(json_object_new_uint64(function->score.covered), json_object_new_uint64(function->score.total)));
    return detail;
}

Json *page_detail(const PageContent *content, GHashTable *files, const FunctionCoverage *function)
{
    return json_detail((DetailWriter){.content = content, .profiled = function->profiled}, content->project->profile,
                       files, function);
}

static GHashTable *paths_in_findings(const Contrast *contrast)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < MIN(contrast->novelties->len, PAGE_PATHS_RUN); i++) {
        const GPtrArray *paths = ((const Novelty *)contrast->novelties->pdata[i])->path_spectra;
        for (guint j = 0; j < MIN(paths->len, PAGE_PATHS_MISSING); j++)
            g_hash_table_add(ids, path_id(&((const PathSpectrum *)paths->pdata[j])->counted->path));
    }
    for (guint i = 0; i < MIN(contrast->changes->len, PAGE_PATHS_MISSING); i++)
        g_hash_table_add(ids, path_id(&g_array_index(contrast->changes, Change, i).path_spectra[1]->counted->path));
    return ids;
}

/* For each path that one side lists, how often the other ran it. */
static void add_other_counts(Json *detail, const FunctionProfile *other)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < other->paths->len; i++) {
        CountedPath *counted = &g_array_index(other->paths, CountedPath, i);
        g_hash_table_insert(by_id, path_id(&counted->path), counted);
    }
    Json *paths = json_object_object_get(detail, "paths");
    for (size_t i = 0; i < json_object_array_length(paths); i++) {
        Json *path = json_object_array_get_idx(paths, i);
        const CountedPath *counted =
            g_hash_table_lookup(by_id, json_object_get_string(json_object_object_get(path, "id")));
        json_set(path, "other_times", counted ? json_take_text(count_text(counted)) : json_text("0"));
    }
}

Json *page_sides(const PageContent *content, GHashTable *files, const Contrast *contrast)
{
    g_autoptr(GHashTable) linked = paths_in_findings(contrast);
    const bool is_same = contrast->functions[0]->function->fingerprint == contrast->functions[1]->function->fingerprint;
    Json *object = json_object_new_object(), *sides = json_object_new_array();
    for (int side = 0; side < 2; side++) {
        const DetailWriter writer = {.content = content, .profiled = contrast->functions[side], .linked = linked};
        Json *detail = json_detail(writer, content->side_profiles[side], files, NULL);
        if (is_same)
            add_other_counts(detail, contrast->functions[!side]);
        json_object_array_add(sides, detail);
    }
    json_set(object, "sides", sides);
    json_set(object, "is_same_code", json_object_new_boolean(is_same));
    return object;
}
