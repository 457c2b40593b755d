#include "model/project/changes.h"

#include "base/order.h"

static void changed_line_clear(void *line)
{
    g_free(((ChangedLine *)line)->text);
}

static void changed_file_free(ChangedFile *file)
{
    g_free(file->name);
    g_array_unref(file->lines);
    g_free(file);
}

Changes *changes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)changed_file_free);
}

ChangedFile *changes_add_file(Changes *changes, const char *name)
{
    ChangedFile *file = g_new(ChangedFile, 1);
    *file = (ChangedFile){g_strdup(name), NULL, NULL, g_array_new(false, false, sizeof(ChangedLine)), false};
    g_array_set_clear_func(file->lines, changed_line_clear);
    g_ptr_array_add(changes, file);
    return file;
}

static uint64_t number_of(const void *line)
{
    return ((const ChangedLine *)line)->number;
}

bool changed_file_has_lines(const ChangedFile *file, uint32_t first, uint32_t last)
{
    const guint index = first_at_least(file->lines, number_of, first);
    return index < file->lines->len && g_array_index(file->lines, ChangedLine, index).number <= last;
}
