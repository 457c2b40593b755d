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
