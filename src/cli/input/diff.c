#include "cli/input/diff.h"

#include "format/diff_file.h"
#include "format/source.h"
#include "model/project/newest.h"

Changes *diff_read(const char *name, bool keeps_textless, GError **error)
{
    const bool is_piped = g_str_equal(name, "-");
    char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(is_piped ? "/dev/stdin" : name, &contents, &size, error))
        return NULL;
    g_autoptr(GBytes) text = g_bytes_new_take(contents, size);
    return diff_file_decode(text, is_piped ? "standard input" : name, keeps_textless, error);
}

GHashTable *units_by_file(const Project *project)
{
    GHashTable *units = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = values_by_id(project->profile->units), compiled = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (!((const Unit *)all->pdata[i])->functions->len)
            g_ptr_array_add(compiled, all->pdata[i]);
    for (guint i = 0; i < project->functions->len; i++)
        if (g_hash_table_add(seen, (void *)((const FunctionProfile *)project->functions->pdata[i])->unit))
            g_ptr_array_add(compiled, (void *)((const FunctionProfile *)project->functions->pdata[i])->unit);
    for (guint i = 0; i < compiled->len; i++) {
        const Unit *unit = compiled->pdata[i];
        for (guint j = 0; j < unit->files->len; j++)
            g_hash_table_insert(units, (void *)g_array_index(unit->files, SourceFile, j).path, (void *)unit);
    }
    /* A function's own unit has the text that its lines are of. */
    for (guint i = 0; i < project->functions->len; i++) {
        const FunctionProfile *profiled = project->functions->pdata[i];
        g_hash_table_insert(units, (void *)profiled->function->at.file, (void *)profiled->unit);
    }
    return units;
}

uint32_t diff_first_misfit(const Profile *profile, const ChangedFile *file, const Unit *unit)
{
    g_autoptr(GBytes) text = NULL;
    source_read(profile, (SourceFile){file->path, unit_source_hash(unit, file->path)}, &text);
    g_autoptr(GPtrArray) lines = text ? text_lines(text, true) : NULL;
    for (guint i = 0; lines && i < file->lines->len; i++) {
        const ChangedLine *line = &g_array_index(file->lines, ChangedLine, i);
        /* The first line may have a byte-order mark in the diff. */
        if (line->number > lines->len || !g_str_has_suffix(line->text, lines->pdata[line->number - 1]))
            return line->number;
    }
    return 0;
}
