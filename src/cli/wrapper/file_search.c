#include "cli/wrapper/file_search.h"

#include <glib.h>

bool file_has_text(const char *path, const char *text, size_t most)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    const size_t size = file ? MIN(g_mapped_file_get_length(file), most) : 0;
    return size && memmem(g_mapped_file_get_contents(file), size, text, strlen(text));
}
