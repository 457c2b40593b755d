#include "render/page/file.h"

#include "model/project/newest.h"
#include "render/remarks.h"
#include "render/words.h"

/* A function, and the first and last lines that it has in one file. */
typedef struct {
    guint number;
    const FunctionProfile *profiled;
    LineRange lines;
} FunctionExtent;

static void extend(GHashTable *files, guint number, const FunctionProfile *profiled, Position at)
{
    GArray *extents = g_hash_table_lookup(files, at.file);
    if (!extents || !at.line)
        return;
    if (!extents->len || g_array_index(extents, FunctionExtent, extents->len - 1).number != number)
        g_array_append_vals(extents, &(FunctionExtent){number, profiled, {at.line, at.line}}, 1);
    LineRange *lines = &g_array_index(extents, FunctionExtent, extents->len - 1).lines;
    *lines = (LineRange){MIN(lines->first, at.line), MAX(lines->last, at.line)};
}

GHashTable *page_files_new(const PageContent *content)
{
    const Coverage *coverage = content->coverage;
    GHashTable *files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < coverage->files->len; i++)
        g_hash_table_insert(files, (void *)g_array_index(coverage->files, FileCoverage, i).path,
                            g_array_new(false, false, sizeof(FunctionExtent)));
    for (guint i = 0; i < coverage->functions->len; i++) {
        const FunctionProfile *profiled = g_array_index(coverage->functions, FunctionCoverage, i).profiled;
        const Function *function = profiled->function;
        extend(files, i, profiled, (Position){function->at.file, function->end_line, 0});
        for (NodeId node = 0; node < function->graph->node_count; node++)
            if (step_is_code(function->steps[node].kind))
                extend(files, i, profiled, function->steps[node].at);
    }
    return files;
}

uint64_t page_file_hash(GHashTable *files, const char *path)
{
    const GArray *extents = g_hash_table_lookup(files, path);
    return extents && extents->len ? unit_source_hash(g_array_index(extents, FunctionExtent, 0).profiled->unit, path)
                                   : 0;
}

static Json *json_whole_text(const GPtrArray *lines)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *line = printable(lines->pdata[i]);
        g_string_append(g_string_append(text, i ? "\n" : ""), g_strchomp(line));
    }
    return json_take_text(g_string_free(text, false));
}

/* In characters of the line as it is shown. */
static guint shown_column(const GPtrArray *lines, Position at)
{
    if (!lines || !at.line || at.line > lines->len)
        return 0;
    g_autofree char *start = g_strndup(lines->pdata[at.line - 1], MAX(at.column, 1) - 1), *shown = printable(start);
    return (guint)g_utf8_strlen(shown, -1);
}

static Json *json_remarks(const FileCounts *file, const GPtrArray *lines)
{
    g_autoptr(GArray) remarks = remarks_on(file, in_backquotes);
    Json *array = json_object_new_array();
    for (guint i = 0; i < remarks->len; i++) {
        const Remark *remark = &g_array_index(remarks, Remark, i);
        json_object_array_add(array, JSON_ARRAY(json_object_new_uint64(remark->at.line),
                                                json_object_new_uint64(shown_column(lines, remark->at)),
                                                json_take_text(printable(remark->decision->text)),
                                                json_text(remark->text), json_object_new_boolean(remark->is_of_mcdc)));
    }
    return array;
}

static Json *json_branches(const FileCounts *file)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < file->branches->len; i++) {
        const BranchCount *branch = &g_array_index(file->branches, BranchCount, i);
        const bool is_first = !i || branch[-1].line != branch->line || branch[-1].decision != branch->decision;
        json_object_array_add(array,
                              JSON_ARRAY(json_object_new_uint64(branch->line),
                                         is_first ? json_take_text(printable(branch->choice.decision->text)) : NULL,
                                         json_take_text(outcome_text(branch->choice.outcome)),
                                         json_take_text(count_or_ran(branch->count, file->lacks_counts))));
    }
    return array;
}

static Json *json_changed(const PageContent *content, const FileCounts *file)
{
    const Changes *changes = scope_options(content->scope)->changes;
    Json *array = json_object_new_array();
    for (guint i = 0; changes && i < changes->len; i++) {
        const ChangedFile *changed = changes->pdata[i];
        for (guint j = 0; changed->path == file->path && j < changed->lines->len; j++)
            json_object_array_add(array, json_object_new_uint64(g_array_index(changed->lines, ChangedLine, j).number));
    }
    return array;
}

/* Neighbouring lines mostly have the same tests, so each set is there once. */
static void add_lines(Json *object, const PageContent *content, const FileCounts *file, const GArray *extents)
{
    g_autoptr(GHashTable) tests = line_tests_new(),
                          numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < extents->len; i++)
        line_tests_add(tests, content->tests, g_array_index(extents, FunctionExtent, i).profiled->function, file->path);
    Json *sets = JSON_ARRAY(json_text(""));
    GString *lines = g_string_new("");
    for (guint i = 0; i < file->lines->len; i++) {
        const LineCount *line = &g_array_index(file->lines, LineCount, i);
        const uint8_t *bits = g_hash_table_lookup(tests, GUINT_TO_POINTER(line->line));
        g_autofree char *set = bits ? g_base64_encode(bits, line_tests_size(content->tests)) : NULL;
        if (set && !g_hash_table_contains(numbers, set)) {
            g_hash_table_insert(numbers, g_strdup(set), GSIZE_TO_POINTER(json_object_array_length(sets)));
            json_object_array_add(sets, json_text(set));
        }
        g_string_append_printf(lines, "%s%u %" PRIu64 " %u", i ? "," : "", line->line, line->count,
                               set ? GPOINTER_TO_UINT(g_hash_table_lookup(numbers, set)) : 0);
    }
    json_set(object, "lines", json_take_text(g_string_free(lines, false)));
    json_set(object, "test_sets", sets);
}

Json *page_file(const PageContent *content, GHashTable *files, const FileCounts *file)
{
    const GArray *extents = g_hash_table_lookup(files, file->path);
    SourceText text =
        content->find_source(content->project->profile, (SourceFile){file->path, page_file_hash(files, file->path)});
    Json *object = json_object_new_object(), *functions = json_object_new_array();
    for (guint i = 0; i < extents->len; i++) {
        const FunctionExtent *extent = &g_array_index(extents, FunctionExtent, i);
        json_object_array_add(functions, JSON_ARRAY(json_object_new_uint64(extent->number),
                                                    json_object_new_uint64(extent->lines.first),
                                                    json_object_new_uint64(extent->lines.last)));
    }
    json_set(object, "text", text.lines ? json_whole_text(text.lines) : NULL);
    json_set(object, "problem", text.lines ? NULL : json_text(text.problem));
    json_set(object, "functions", functions);
    json_set(object, "lacks_counts", json_object_new_boolean(file->lacks_counts));
    json_set(object, "remarks", json_remarks(file, text.lines));
    json_set(object, "branches", json_branches(file));
    json_set(object, "changed", json_changed(content, file));
    add_lines(object, content, file, extents);
    return object;
}
