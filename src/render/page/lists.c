#include "render/page/lists.h"

#include "model/project/definitions.h"
#include "render/coverage_words.h"
#include "render/words.h"

#include <math.h>

typedef struct {
    const PageContent *content;
    Json *figures;       /* Each different one: a percentage or null, and "3 of 4". */
    GHashTable *numbers; /* Their indexes, by their texts. */
} ListWriter;

Json *page_share(double share)
{
    g_autofree char *digits = g_strdup_printf("%.5g", share);
    return json_object_new_double_s(share, digits);
}

static guint number_of_figure(const ListWriter *writer, const Totals *totals, CoverageKind kind)
{
    const double percent = floor(totals_percent(totals, kind) * 10 + 1e-9) / 10;
    g_autofree char *ratio = ratio_text(totals, kind), *key = g_strdup_printf("%g %s", percent, ratio);
    void *number = NULL;
    if (g_hash_table_lookup_extended(writer->numbers, key, NULL, &number))
        return GPOINTER_TO_UINT(number);
    const guint count = g_hash_table_size(writer->numbers);
    g_hash_table_insert(writer->numbers, g_steal_pointer(&key), GUINT_TO_POINTER(count));
    json_object_array_add(writer->figures, JSON_ARRAY(isnan(percent) ? NULL : page_share(percent), json_text(ratio)));
    return count;
}

static Json *json_figures(const ListWriter *writer, const Totals *totals)
{
    Json *kinds = json_object_new_array();
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++)
        if (!coverage_kinds[kind].is_unlisted)
            json_object_array_add(kinds, json_object_new_uint64(number_of_figure(writer, totals, kind_as_shown(kind))));
    return kinds;
}

/* `folders` has each one's index plus 1, by its path. */
static Json *json_places(const ListWriter *writer, const GArray *places, GHashTable *folders)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < places->len; i++) {
        const FileCoverage *place = &g_array_index(places, FileCoverage, i);
        g_autofree char *folder = g_path_get_dirname(place->path);
        const int parent = g_str_equal(folder, place->path) ? 0 : GPOINTER_TO_INT(g_hash_table_lookup(folders, folder));
        json_object_array_add(array, JSON_ARRAY(json_text(file_for_display(place->path)),
                                                json_figures(writer, &place->totals), json_object_new_int(parent - 1)));
    }
    return array;
}

/* Those that several functions are compiled from, with the figures that `cover` lists for them. */
static Json *json_definitions(const ListWriter *writer)
{
    const Coverage *coverage = writer->content->coverage;
    g_autoptr(GPtrArray) all = g_ptr_array_new(), shared = g_ptr_array_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < coverage->functions->len; i++) {
        g_ptr_array_add(all, (void *)g_array_index(coverage->functions, FunctionCoverage, i).profiled);
        g_hash_table_insert(numbers, all->pdata[i], GUINT_TO_POINTER(i));
    }
    g_autoptr(GPtrArray) definitions = definitions_of(all);
    for (guint i = 0; i < definitions->len; i++)
        if (((const GPtrArray *)definitions->pdata[i])->len > 1)
            g_ptr_array_extend(shared, definitions->pdata[i], NULL, NULL);
    const CoverageDetail detail = {
        .scores_by_verdicts = coverage->scores_by_verdicts, .sums_instantiations = true, .lists_functions = true};
    g_autoptr(Coverage) sums = coverage_new(shared, writer->content->scope, detail);
    Json *array = json_object_new_array();
    for (guint i = 0; i < sums->functions->len; i++) {
        const FunctionCoverage *sum = &g_array_index(sums->functions, FunctionCoverage, i);
        Json *members = json_object_new_array();
        for (guint j = 0; j < sum->members->len; j++)
            json_object_array_add(members, json_object_new_uint64(
                                               GPOINTER_TO_UINT(g_hash_table_lookup(numbers, sum->members->pdata[j]))));
        json_object_array_add(
            array, JSON_ARRAY(json_take_text(definition_title(sum)), json_figures(writer, &sum->totals), members));
    }
    return array;
}

static Json *json_function(const ListWriter *writer, const FunctionCoverage *function)
{
    const FunctionProfile *profiled = function->profiled;
    const HotPaths *hot = writer->content->hot;
    long double weight = 0;
    for (guint i = 0; i < profiled->paths->len; i++)
        weight += path_weight(&g_array_index(profiled->paths, CountedPath, i), hot->by);
    const char *file = file_for_display(profiled->function->at.file);
    g_autofree char *link = profiled_link(profiled), *title = profiled_title(profiled);
    const char *name = link + strlen(file) + 1;
    return JSON_ARRAY(json_text(file), json_text(name), g_str_equal(name, title) ? NULL : json_text(title),
                      json_object_new_uint64(profiled->function->at.line), json_object_new_uint64(profiled->calls),
                      json_object_new_int(profiled_has_run(profiled)), page_share(hot_share(hot, weight)),
                      json_figures(writer, &function->totals));
}

void page_write_lists(FILE *stream, const PageContent *content)
{
    const Coverage *coverage = content->coverage;
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) folders = coverage_by_folder(coverage);
    const ListWriter writer = {content, json_object_new_array(), numbers};
    g_autoptr(GHashTable) folder_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < folders->len; i++)
        g_hash_table_insert(folder_numbers, (void *)g_array_index(folders, FileCoverage, i).path,
                            GUINT_TO_POINTER(i + 1));
    Json *head = json_object_new_object();
    json_set(head, "totals", json_figures(&writer, &coverage->totals));
    json_set(head, "folders", json_places(&writer, folders, folder_numbers));
    json_set(head, "files", json_places(&writer, coverage->files, folder_numbers));
    json_set(head, "definitions", json_definitions(&writer));
    json_open_with_array(stream, head, "functions");
    for (guint i = 0; i < coverage->functions->len; i++)
        json_write_element(stream, i, json_function(&writer, &g_array_index(coverage->functions, FunctionCoverage, i)));
    fputs("],\"figures\":", stream);
    json_write(stream, writer.figures);
    fputc('}', stream);
}
