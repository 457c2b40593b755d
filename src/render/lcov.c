#include "render/lcov.h"

#include "model/error.h"

#include <inttypes.h>

static void append_functions(GString *text, const GArray *functions)
{
    for (guint i = 0; i < functions->len; i++) {
        const FunctionCount *function = &g_array_index(functions, FunctionCount, i);
        g_string_append_printf(text, "FN:%u,%s\n", function->line, function->symbol);
    }
    guint hit = 0;
    for (guint i = 0; i < functions->len; i++) {
        const FunctionCount *function = &g_array_index(functions, FunctionCount, i);
        g_string_append_printf(text, "FNDA:%" PRIu64 ",%s\n", function->calls, function->symbol);
        hit += function->calls != 0;
    }
    g_string_append_printf(text, "FNF:%u\nFNH:%u\n", functions->len, hit);
}

static void append_branches(GString *text, const GArray *branches)
{
    guint hit = 0;
    for (guint i = 0; i < branches->len; i++) {
        const BranchCount *branch = &g_array_index(branches, BranchCount, i);
        g_string_append_printf(text, "BRDA:%u,%u,%u,", branch->line, branch->decision, branch->outcome);
        if (branch->reached)
            g_string_append_printf(text, "%" PRIu64 "\n", branch->count);
        else
            g_string_append(text, "-\n");
        hit += branch->count != 0;
    }
    g_string_append_printf(text, "BRF:%u\nBRH:%u\n", branches->len, hit);
}

static void append_lines(GString *text, const GArray *lines)
{
    guint hit = 0;
    for (guint i = 0; i < lines->len; i++) {
        const LineCount *line = &g_array_index(lines, LineCount, i);
        g_string_append_printf(text, "DA:%u,%" PRIu64 "\n", line->line, line->count);
        hit += line->count != 0;
    }
    g_string_append_printf(text, "LF:%u\nLH:%u\n", lines->len, hit);
}

GBytes *lcov_of(const GArray *files, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < files->len; i++) {
        const FileCounts *file = &g_array_index(files, FileCounts, i);
        if (strpbrk(file->path, "\r\n")) {
            g_autofree char *escaped = g_strescape(file->path, NULL);
            fail(error, "%s: lcov's format cannot name a file with a line break in its path", escaped);
            return NULL;
        }
        g_string_append_printf(text, "TN:\nSF:%s\n", file->path);
        append_functions(text, file->functions);
        append_branches(text, file->branches);
        append_lines(text, file->lines);
        g_string_append(text, "end_of_record\n");
    }
    return g_string_free_to_bytes(g_steal_pointer(&text));
}
