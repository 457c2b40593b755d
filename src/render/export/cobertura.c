/* Cobertura's XML, as its coverage-04.dtd has it: a package for each folder, and a class for each file. */
#include "render/export/formats.h"
#include "render/export/xml.h"

#include <inttypes.h>

typedef struct {
    uint64_t lines_hit, lines, branches_hit, branches;
} CoberturaTotals;

/* Jenkins reads a count as a 32-bit int, and takes a larger one for 0. */
static uint64_t as_hits(uint64_t count)
{
    return MIN(count, INT32_MAX);
}

/* Readers join each file's name to this. From a build folder it is the project's root, where the sources are. */
static const char *source_folder(const GArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        const char *path = g_array_index(files, FileCounts, i).path;
        if (!file_below(current_folder(), path) && file_below(project_root(), path))
            return project_root();
    }
    return current_folder();
}

static void append_rates(GString *xml, CoberturaTotals sums)
{
    g_string_append_printf(xml, " line-rate=\"%.6g\" branch-rate=\"%.6g\" complexity=\"0\"",
                           sums.lines ? (double)sums.lines_hit / (double)sums.lines : 1,
                           sums.branches ? (double)sums.branches_hit / (double)sums.branches : 1);
}

static void add_sums(CoberturaTotals *sums, CoberturaTotals more)
{
    *sums = (CoberturaTotals){sums->lines_hit + more.lines_hit, sums->lines + more.lines,
                              sums->branches_hit + more.branches_hit, sums->branches + more.branches};
}

static CoberturaTotals append_line(GString *xml, const FileCounts *file, guint index, guint *next_branch)
{
    const LineCount *line = &g_array_index(file->lines, LineCount, index);
    CoberturaTotals sums = {line->count != 0, 1, 0, 0};
    for (; *next_branch < file->branches->len &&
           g_array_index(file->branches, BranchCount, *next_branch).line <= line->line;
         ++*next_branch, sums.branches++)
        sums.branches_hit += g_array_index(file->branches, BranchCount, *next_branch).count != 0;
    g_string_append_printf(xml, "<line number=\"%u\" hits=\"%" PRIu64 "\" branch=\"%s\"", line->line,
                           as_hits(line->count), sums.branches ? "true" : "false");
    if (sums.branches)
        g_string_append_printf(xml, " condition-coverage=\"%" PRIu64 "%% (%" PRIu64 "/%" PRIu64 ")\"",
                               100 * sums.branches_hit / sums.branches, sums.branches_hit, sums.branches);
    g_string_append(xml, "/>\n");
    return sums;
}

/* A method is given its first line, which counts its calls. Jenkins refuses two with one name and signature. */
static void append_methods(GString *xml, const GArray *functions)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < functions->len; i++) {
        const FunctionCount *function = &g_array_index(functions, FunctionCount, i);
        g_autofree char *name = as_xml(function->name),
                        *signature = as_xml(g_hash_table_add(names, (void *)function->name) ? "" : function->symbol);
        g_string_append_printf(xml, "<method name=\"%s\" signature=\"%s\"", name, signature);
        append_rates(xml, (CoberturaTotals){function->calls != 0, 1, 0, 0});
        g_string_append_printf(xml,
                               "><lines><line number=\"%u\" hits=\"%" PRIu64 "\" branch=\"false\"/></lines></method>\n",
                               function->line, as_hits(function->calls));
    }
}

static CoberturaTotals append_class(GString *xml, const FileCounts *file)
{
    g_autoptr(GString) lines = g_string_new("");
    CoberturaTotals sums = {0};
    for (guint i = 0, next_branch = 0; i < file->lines->len; i++)
        add_sums(&sums, append_line(lines, file, i, &next_branch));
    g_autofree char *path = as_xml(file->path);
    g_string_append_printf(xml, "<class name=\"%s\" filename=\"%s\"", path, path);
    append_rates(xml, sums);
    g_string_append(xml, ">\n<methods>\n");
    append_methods(xml, file->functions);
    g_string_append_printf(xml, "</methods>\n<lines>\n%s</lines>\n</class>\n", lines->str);
    return sums;
}

static char *folder_of(const FileCounts *file)
{
    return g_path_get_dirname(file->path);
}

static int compare_folders(const void *left, const void *right)
{
    g_autofree char *first = folder_of(left), *second = folder_of(right);
    return strcmp(first, second);
}

static CoberturaTotals append_package(GString *xml, const FileCounts *files, guint count)
{
    g_autoptr(GString) classes = g_string_new("");
    CoberturaTotals sums = {0};
    for (guint i = 0; i < count; i++)
        add_sums(&sums, append_class(classes, &files[i]));
    g_autofree char *folder = folder_of(files), *name = as_xml(folder);
    g_string_append_printf(xml, "<package name=\"%s\"", name);
    append_rates(xml, sums);
    g_string_append_printf(xml, ">\n<classes>\n%s</classes>\n</package>\n", classes->str);
    return sums;
}

/* Files below the current directory are named from there. */
static GBytes *cobertura_of(const GArray *files)
{
    g_autoptr(GArray) sorted =
        g_array_append_vals(g_array_new(false, false, sizeof(FileCounts)), files->data, files->len);
    FileCounts *all = (FileCounts *)sorted->data;
    const char *folder = source_folder(files);
    for (guint i = 0; i < sorted->len; i++)
        all[i].path = file_below(folder, all[i].path) ? file_below(folder, all[i].path) : all[i].path;
    g_array_sort(sorted, compare_folders);
    g_autoptr(GString) packages = g_string_new("");
    CoberturaTotals sums = {0};
    for (guint i = 0, end = 0; i < sorted->len; i = end) {
        while (end < sorted->len && !compare_folders(&all[i], &all[end]))
            end++;
        add_sums(&sums, append_package(packages, &all[i], end - i));
    }
    g_autofree char *source = as_xml(folder);
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<coverage");
    append_rates(xml, sums);
    g_string_append_printf(xml,
                           " lines-covered=\"%" PRIu64 "\" lines-valid=\"%" PRIu64 "\" branches-covered=\"%" PRIu64
                           "\" branches-valid=\"%" PRIu64 "\" version=\"footpath " FOOTPATH_VERSION
                           "\" timestamp=\"%" PRId64 "\">\n<sources><source>%s</source></sources>\n"
                           "<packages>\n%s</packages>\n</coverage>\n",
                           sums.lines_hit, sums.lines, sums.branches_hit, sums.branches, g_get_real_time() / 1000,
                           source, packages->str);
    return g_string_free_to_bytes(xml);
}

GBytes *cobertura_export(const ExportInput *input, GError **error G_GNUC_UNUSED)
{
    return cobertura_of(input->files);
}
