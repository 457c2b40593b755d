#include "cli/source_lines.h"

#include "format/container.h"
#include "format/source.h"

const char *source_line_text(Position at)
{
    static GHashTable *by_file;
    by_file = by_file ? by_file : g_hash_table_new(NULL, NULL);
    if (at.line && !g_hash_table_contains(by_file, at.file)) {
        g_autoptr(GBytes) text = file_read(at.file, NULL);
        g_hash_table_insert(by_file, (void *)at.file, text ? text_lines(text, true) : NULL);
    }
    const GPtrArray *lines = g_hash_table_lookup(by_file, at.file);
    return lines && at.line && at.line <= lines->len ? lines->pdata[at.line - 1] : NULL;
}
