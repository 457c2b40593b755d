#include "render/function_source.h"

#include "analysis/coverage/file_counts.h"
#include "model/project/newest.h"

static int compare_rows(const void *left, const void *right)
{
    return COMPARE(((const SourceRow *)left)->line, ((const SourceRow *)right)->line);
}

static void add_row(GArray *rows, uint32_t line)
{
    if (line)
        g_array_append_vals(rows, &(SourceRow){.line = line, .text = ""}, 1);
}

static void tidy_rows(GArray *rows)
{
    g_array_sort(rows, compare_rows);
    SourceRow *all = (SourceRow *)rows->data;
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++)
        if (!kept || all[kept - 1].line != all[i].line)
            all[kept++] = all[i];
    g_array_set_size(rows, kept);
}

static SourceRow *find_row(const GArray *rows, uint32_t line)
{
    return rows->len ? bsearch(&(SourceRow){.line = line}, rows->data, rows->len, sizeof(SourceRow), compare_rows)
                     : NULL;
}

static SourcePart part_of(const Function *function, const FileCounts *file, SourceText text)
{
    const LineCount *counts = (const LineCount *)file->lines->data;
    if (text.lines && file->lines->len && counts[file->lines->len - 1].line > text.lines->len)
        text = (SourceText){NULL, "is shorter than a #line says"};
    GArray *rows = g_array_new(false, false, sizeof(SourceRow));
    /* #line can put the closing brace anywhere. */
    const uint32_t last = text.lines && file->path == function->at.file ? MIN(function->end_line, text.lines->len) : 0;
    for (uint32_t line = function->at.line; line <= last; line++)
        add_row(rows, line);
    for (NodeId node = 0; node < function->graph->node_count; node++)
        if (function->steps[node].at.file == file->path && !step_is_end(function->steps[node].kind))
            add_row(rows, function->steps[node].at.line);
    for (guint i = 0; i < file->lines->len; i++)
        add_row(rows, counts[i].line);
    tidy_rows(rows);

    for (guint i = 0; i < file->lines->len; i++)
        *find_row(rows, counts[i].line) = (SourceRow){counts[i].line, "", true, counts[i].count};
    for (guint i = 0; text.lines && i < rows->len; i++) {
        SourceRow *row = &g_array_index(rows, SourceRow, i);
        row->text = row->line <= text.lines->len ? text.lines->pdata[row->line - 1] : "";
    }
    return (SourcePart){file->path, text.lines ? NULL : text.problem, rows};
}

static void part_clear(void *part)
{
    g_array_unref(((SourcePart *)part)->rows);
}

FunctionSource *function_source_of(const Profile *profile, const FunctionProfile *profiled, SourceFinder *find)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)profiled);
    g_autoptr(GArray) files = file_counts_of(alone, NULL);
    FunctionSource *source = g_array_new(false, false, sizeof(SourcePart));
    g_array_set_clear_func(source, part_clear);
    for (guint i = 0; i < files->len; i++) {
        const FileCounts *file = &g_array_index(files, FileCounts, i);
        const SourceText text = find(profile, (SourceFile){file->path, unit_source_hash(profiled->unit, file->path)});
        const SourcePart part = part_of(profiled->function, file, text);
        g_array_insert_val(source, file->path == profiled->function->at.file ? 0 : i, part);
    }
    return source;
}

const SourceRow *source_part_row(const SourcePart *part, uint32_t line)
{
    return find_row(part->rows, line);
}

const char *function_source_text(const FunctionSource *source, Position at)
{
    for (guint i = 0; i < source->len; i++) {
        const SourcePart *part = &g_array_index(source, SourcePart, i);
        const SourceRow *row = part->path == at.file ? find_row(part->rows, at.line) : NULL;
        if (row)
            return row->text;
    }
    return "";
}
