#include "cli/input/source_lines.h"

#include "format/container.h"
#include "format/source.h"

SourceText source_as_built(const Profile *profile, SourceFile file)
{
    static GMutex mutex;
    static GHashTable *known;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
    known = known ? known : g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GBytes) key = g_bytes_new(&file, sizeof file), text = NULL;
    if (!g_hash_table_contains(known, key)) {
        const SourceState state = source_read(profile, file, &text);
        const SourceText found = {text ? text_lines(text, true) : NULL, source_problem(state)};
        g_hash_table_insert(known, g_bytes_ref(key), g_memdup2(&found, sizeof found));
    }
    return *(const SourceText *)g_hash_table_lookup(known, key);
}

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
