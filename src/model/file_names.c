#include "model/file_names.h"

#include <fnmatch.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/stat.h>

char *file_resolve(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return g_canonicalize_filename(real ? real : path, NULL);
}

/* A name may hold brackets without meaning a glob. */
static bool is_at_or_below(const char *glob, const char *path)
{
    return !strcmp(glob, path) || !fnmatch(glob, path, FNM_LEADING_DIR);
}

bool file_matches(const char *pattern, const char *path)
{
    g_autofree char *absolute = *path == '/' ? NULL : file_resolve(path);
    path = absolute ? absolute : path;
    const bool is_anchored = *pattern == '/' || g_str_has_prefix(pattern, "./") || g_str_has_prefix(pattern, "../") ||
                             g_str_equal(pattern, ".") || g_str_equal(pattern, "..");
    g_autofree char *glob = is_anchored ? file_resolve(pattern) : g_strdup(pattern);
    if (g_str_has_suffix(glob, "/"))
        glob[strlen(glob) - 1] = '\0';
    for (const char *slash = is_anchored ? NULL : strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (is_at_or_below(glob, slash + 1))
            return true;
    return is_at_or_below(glob, path);
}

void patterns_add(char ***patterns, const char *pattern)
{
    const guint count = *patterns ? g_strv_length(*patterns) : 0;
    *patterns = g_renew(char *, *patterns, count + 2);
    (*patterns)[count] = g_strdup(pattern);
    (*patterns)[count + 1] = NULL;
}

static bool matches_any(char *const *patterns, const char *path)
{
    while (patterns && *patterns && !file_matches(*patterns, path))
        patterns++;
    return patterns && *patterns;
}

bool file_filter_passes(FileFilter filter, const char *path)
{
    return (!filter.includes || matches_any(filter.includes, path)) && !matches_any(filter.excludes, path);
}

const char *file_for_display(const char *path)
{
    static char *here;
    if (!here)
        here = file_resolve(".");
    const size_t length = strlen(here);
    return !strncmp(path, here, length) && path[length] == '/' ? path + length + 1 : path;
}

char *file_beside_program(const char *path)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    return g_canonicalize_filename(path, folder);
}

uint64_t file_modified_ns(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
}

char *file_and_line(const char *place, uint32_t *line)
{
    const char *colon = strrchr(place, ':');
    guint64 number = 0;
    if (!colon || colon == place || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &number, NULL))
        return NULL;
    *line = (uint32_t)number;
    return g_strndup(place, (gsize)(colon - place));
}
