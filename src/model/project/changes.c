#include "model/project/changes.h"

#include "base/order.h"

static void changed_line_clear(void *line)
{
    g_free(((ChangedLine *)line)->text);
}

static void diff_line_clear(void *line)
{
    g_free(((DiffLine *)line)->text);
}

static void changed_file_free(ChangedFile *file)
{
    g_free(file->name);
    g_array_unref(file->lines);
    g_array_unref(file->hunks);
    g_free(file);
}

Changes *changes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)changed_file_free);
}

ChangedFile *changes_add_file(Changes *changes, const char *name)
{
    ChangedFile *file = g_new(ChangedFile, 1);
    *file = (ChangedFile){.name = g_strdup(name),
                          .lines = g_array_new(false, false, sizeof(ChangedLine)),
                          .hunks = g_array_new(false, false, sizeof(DiffLine))};
    g_array_set_clear_func(file->hunks, diff_line_clear);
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

static uint64_t new_number_of(const void *line)
{
    return ((const DiffLine *)line)->new_number;
}

bool changed_file_touches(const ChangedFile *file, uint32_t first, uint32_t last)
{
    const DiffLine *lines = (const DiffLine *)file->hunks->data;
    for (guint i = first_at_least(file->hunks, new_number_of, first);
         i < file->hunks->len && lines[i].new_number <= (uint64_t)last + 1; i++)
        if (lines[i].mark == '-' && (i + 1 == file->hunks->len || lines[i + 1].mark == ' '))
            return true;
    return changed_file_has_lines(file, first, last);
}

typedef struct {
    const char *at, *end;
    uint32_t number;
} LineCursor;

/* Returns its length, with its ending; 0 past the last. */
static size_t next_line(LineCursor *reader)
{
    const size_t left = (size_t)(reader->end - reader->at);
    const char *newline = left ? memchr(reader->at, '\n', left) : NULL;
    const size_t length = newline ? (size_t)(newline + 1 - reader->at) : left;
    reader->at += length;
    reader->number++;
    return length;
}

/* Git may have changed the endings, and an editor the byte-order mark. */
static bool is_line(const char *line, size_t length, const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    while (length && (line[length - 1] == '\n' || line[length - 1] == '\r'))
        length--;
    const size_t skipped = length >= strlen(mark) && !memcmp(line, mark, strlen(mark)) ? strlen(mark) : 0;
    text += g_str_has_prefix(text, mark) ? strlen(mark) : 0;
    return strlen(text) == length - skipped && !memcmp(line + skipped, text, length - skipped);
}

GString *changed_file_apply(const ChangedFile *file, GBytes *text, bool backwards, const char *ending)
{
    g_autoptr(GString) result = g_string_new("");
    const char *start = g_bytes_get_size(text) ? g_bytes_get_data(text, NULL) : "";
    LineCursor reader = {start, start + g_bytes_get_size(text), 1};
    for (guint i = 0; i < file->hunks->len; i++) {
        const DiffLine *line = &g_array_index(file->hunks, DiffLine, i);
        const uint32_t number = backwards ? line->new_number : line->old_number;
        for (start = reader.at; reader.number < number && reader.at < reader.end;)
            next_line(&reader);
        g_string_append_len(result, start, reader.at - start);
        if (reader.number != number)
            return NULL;
        if (line->mark == (backwards ? '-' : '+')) {
            g_string_append(g_string_append(result, line->text), ending);
            continue;
        }
        start = reader.at;
        const size_t length = next_line(&reader);
        if (!length || !is_line(start, length, line->text))
            return NULL;
        g_string_append_len(result, start, line->mark == ' ' ? (gssize)length : 0);
    }
    return g_string_append_len(g_steal_pointer(&result), reader.at, reader.end - reader.at);
}
