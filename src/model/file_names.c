#include "model/file_names.h"

#include <fnmatch.h>
#include <glib.h>
#include <stdlib.h>

char *file_resolve(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return g_canonicalize_filename(real ? real : path, NULL);
}

bool file_matches(const char *pattern, const char *path)
{
    const bool is_anchored = *pattern == '/' || g_str_has_prefix(pattern, "./") || g_str_has_prefix(pattern, "../") ||
                             g_str_equal(pattern, ".") || g_str_equal(pattern, "..");
    g_autofree char *glob = is_anchored ? file_resolve(pattern) : g_strdup(pattern);
    if (g_str_has_suffix(glob, "/"))
        glob[strlen(glob) - 1] = '\0';
    for (const char *tail = path; tail; tail = is_anchored ? NULL : strchr(tail, '/')) {
        tail += tail != path || !is_anchored;
        if (g_str_equal(glob, tail) || !fnmatch(glob, tail, FNM_LEADING_DIR))
            return true;
    }
    return !fnmatch(glob, path, FNM_LEADING_DIR);
}

const char *file_for_display(const char *path)
{
    static char *here;
    if (!here)
        here = file_resolve(".");
    const size_t length = strlen(here);
    return !strncmp(path, here, length) && path[length] == '/' ? path + length + 1 : path;
}
