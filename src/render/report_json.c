#include "render/json.h"
#include "render/report.h"

static const char *start_of(const Path *path)
{
    const StepKind kind = path->function->steps[path->first].kind;
    return kind == STEP_ENTRY ? "entry" : kind == STEP_LOOP_START ? "loop" : "cut";
}

static const char *end_of(const Path *path)
{
    const StepKind kind = path->function->steps[path->last].kind;
    if (path_is_unfinished(path))
        return "unfinished";
    return kind == STEP_RETURN ? "return" : kind == STEP_LOOP_END ? "loop" : "cut";
}

static Json *json_path(const CountedPath *counted)
{
    const Path *path = &counted->path;
    const Step *last = &path->function->steps[path->last];
    Json *object = json_object_new_object();
    json_set(object, "id", json_take_text(path_id(path)));
    json_set_number(object, "count", counted->count);
    json_set_number(object, "cost", path->cost);
    json_set(object, "start", json_text(start_of(path)));
    json_set(object, "end", json_text(end_of(path)));
    json_set_number(object, "start_line", path->function->steps[path->first].at.line);
    if (last->kind != STEP_RETURN)
        json_set_number(object, "end_line", last->at.line);
    json_set(object, "decisions", json_decisions(path));
    return object;
}

static Json *json_name_and_place(const Function *function)
{
    Json *object = json_object_new_object();
    json_set(object, "name", json_text(function->name));
    json_set(object, "symbol", json_text(function->symbol));
    json_set(object, "file", json_text(function->at.file));
    json_set_number(object, "line", function->at.line);
    return object;
}

static void write_function(FILE *stream, const Subject *subject, const GPtrArray *paths)
{
    mpz_t potential;
    mpz_init(potential);
    function_potential_paths(subject->function, potential);
    Json *object = json_name_and_place(subject->function);
    json_set_number(object, "calls", subject->calls);
    json_set(object, "potential_paths", json_take_text(decimal_of(potential)));
    mpz_clear(potential);

    json_open_with_array(stream, object, "paths");
    for (guint i = 0; i < paths->len; i++) {
        fputs(i ? "," : "", stream);
        json_write(stream, json_path(paths->pdata[i]));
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

    Json *set_aside = json_object_new_array();
    for (guint i = 0; i < project->set_aside->len; i++)
        json_object_array_add(set_aside, json_name_and_place(project->set_aside->pdata[i]));
    Json *overview = json_object_new_object();
    json_set(overview, "totals", totals);
    json_set(overview, "set_aside", set_aside);
    return overview;
}

static GPtrArray *paths_for(GHashTable *paths, GPtrArray *order, const Subject *subject)
{
    if (!g_hash_table_contains(paths, subject)) {
        g_hash_table_insert(paths, (void *)subject, g_ptr_array_new());
        g_ptr_array_add(order, (void *)subject);
    }
    return g_hash_table_lookup(paths, subject);
}

void report_write_json(FILE *stream, const Project *project, const HotPaths *hot, guint top, const GPtrArray *idle)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (guint i = 0; i < MIN(top, hot->ranked->len); i++) {
        const HotPath *ranked = &g_array_index(hot->ranked, HotPath, i);
        g_ptr_array_add(paths_for(paths, order, ranked->subject), (void *)ranked->counted);
    }
    for (guint i = 0; idle && i < idle->len; i++)
        paths_for(paths, order, idle->pdata[i]);

    json_open_with_array(stream, json_overview(project, hot), "functions");
    for (guint i = 0; i < order->len; i++) {
        fputs(i ? ",\n" : "\n", stream);
        write_function(stream, order->pdata[i], g_hash_table_lookup(paths, order->pdata[i]));
    }
    fputs("]}\n", stream);
}
