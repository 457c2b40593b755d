#include "format/source.h"

#include "format/container.h"

SourceState source_read(const Profile *profile, SourceFile file, GBytes **text)
{
    GBytes *carried = g_hash_table_lookup(profile->sources, &file.hash);
    g_autoptr(GBytes) bytes = carried ? g_bytes_ref(carried) : file_read(file.path, NULL);
    if (!bytes || !file.hash)
        return SOURCE_MISSING;
    if (source_hash(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) != file.hash)
        return SOURCE_CHANGED;
    if (text)
        *text = g_steal_pointer(&bytes);
    return SOURCE_FOUND;
}

GPtrArray *text_lines(GBytes *text, bool return_ends_line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    size_t start = size >= strlen(byte_order_mark) && !memcmp(bytes, byte_order_mark, strlen(byte_order_mark))
                       ? strlen(byte_order_mark)
                       : 0;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    while (start < size) {
        size_t end = start;
        while (end < size && bytes[end] != '\n' && !(return_ends_line && bytes[end] == '\r'))
            end++;
        size_t length = end - start;
        while (length && bytes[start + length - 1] == '\r')
            length--;
        g_ptr_array_add(lines, g_strndup(bytes + start, length));
        start = end + 1 + (end + 1 < size && bytes[end] == '\r' && bytes[end + 1] == '\n');
    }
    return lines;
}

const char *source_problem(SourceState state)
{
    return state == SOURCE_CHANGED ? "has changed since it was built" : "cannot be read";
}

static void add_file(Unit *unit, GHashTable *seen, const char *path, bool is_text)
{
    if (!g_hash_table_add(seen, (void *)path))
        return;
    g_autoptr(GMappedFile) text =
        is_text && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    SourceFile file = {path, 0};
    if (text && g_mapped_file_get_length(text)) {
        file.hash = source_hash(g_mapped_file_get_contents(text), g_mapped_file_get_length(text));
        exclusions_find(unit->exclusions, path, g_mapped_file_get_contents(text), g_mapped_file_get_length(text));
    }
    g_array_append_val(unit->files, file);
}

/* Machine code without lines has its binary for a file. */
void unit_read_sources(Unit *unit, const GPtrArray *others)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        const bool is_text = function->at.line || function_mode(function)->origin != MAPPED_FROM_BINARY;
        for (NodeId node = 0; node < function->graph->node_count; node++)
            add_file(unit, seen, function->steps[node].at.file, is_text);
        for (uint32_t access = 0; access < function_access_count(function); access++)
            add_file(unit, seen, function->accesses[access].at.file, is_text);
    }
    for (guint i = 0; others && i < others->len; i++)
        add_file(unit, seen, others->pdata[i], true);
}
