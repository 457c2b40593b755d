/* SonarQube's generic format for test coverage. */
#include "render/export/formats.h"
#include "render/export/xml.h"

static void append_line(GString *xml, const FileCounts *file, const LineCount *line)
{
    Ratio branches = {0};
    for (guint i = file_counts_first_branch(file, line->line);
         i < file->branches->len && g_array_index(file->branches, BranchCount, i).line == line->line; i++)
        ratio_count(&branches, g_array_index(file->branches, BranchCount, i).count);
    g_string_append_printf(xml, "<lineToCover lineNumber=\"%u\" covered=\"%s\"", line->line,
                           line->count ? "true" : "false");
    if (branches.total)
        g_string_append_printf(xml,
                               " branchesToCover=\"%" G_GUINT64_FORMAT "\" coveredBranches=\"%" G_GUINT64_FORMAT "\"",
                               branches.total, branches.covered);
    g_string_append(xml, "/>\n");
}

/* The scanner takes a relative path from the project's root, and the format has no way to name another. */
GBytes *sonar_export(const ExportInput *input, GError **error G_GNUC_UNUSED)
{
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<coverage version=\"1\">\n");
    for (guint i = 0; i < input->files->len; i++) {
        const FileCounts *file = &g_array_index(input->files, FileCounts, i);
        const char *below = file_below(project_root(), file->path);
        g_autofree char *path = as_xml(below ? below : file->path);
        g_string_append_printf(xml, "<file path=\"%s\">\n", path);
        for (guint j = 0; j < file->lines->len; j++)
            append_line(xml, file, &g_array_index(file->lines, LineCount, j));
        g_string_append(xml, "</file>\n");
    }
    return g_string_free_to_bytes(g_string_append(xml, "</coverage>\n"));
}
