#include "base/file_names.h"

#include "base/intern.h"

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

const char *current_folder(void)
{
    static char *here;
    here = here ? here : file_resolve(".");
    return here;
}

bool pattern_is_anchored(const char *pattern)
{
    return *pattern == '/' || g_str_has_prefix(pattern, "./") || g_str_has_prefix(pattern, "../") ||
           g_str_equal(pattern, ".") || g_str_equal(pattern, "..");
}

bool file_matches(const char *pattern, const char *path)
{
    g_autofree char *absolute = *path == '/' ? NULL : file_resolve(path);
    path = absolute ? absolute : path;
    g_autofree char *glob = pattern_is_anchored(pattern) ? file_resolve(pattern) : g_strdup(pattern);
    if (g_str_has_suffix(glob, "/"))
        glob[strlen(glob) - 1] = '\0';
    for (const char *slash = pattern_is_anchored(pattern) ? NULL : strchr(path, '/'); slash;
         slash = strchr(slash + 1, '/'))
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

bool files_share_name(const char *left, const char *right)
{
    g_autofree char *first = g_path_get_basename(left), *second = g_path_get_basename(right);
    return g_str_equal(first, second);
}

const char *file_below(const char *folder, const char *path)
{
    const size_t length = strlen(folder);
    return !strncmp(path, folder, length) && path[length] == '/' ? path + length + 1 : NULL;
}

const char *file_below_here(const char *path)
{
    const char *below = file_below(current_folder(), path);
    return below ? below : path;
}

const char *file_for_display(const char *path)
{
    const char *here = current_folder(), *end = here + strlen(here);
    for (size_t ups = 0; ups <= 2; ups++, end = memrchr(here, '/', (size_t)(end - here))) {
        const size_t length = (size_t)(end - here);
        /* To share only a folder such as /home is not to be near. */
        if (ups && (!length || !memchr(here + 1, '/', length - 1)))
            break;
        if (strncmp(path, here, length) != 0 || path[length] != '/')
            continue;
        g_autofree char *near = ups ? g_strconcat(ups == 1 ? ".." : "../..", path + length, NULL) : NULL;
        return ups ? intern(near) : path + length + 1;
    }
    return path;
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
    return nanoseconds_of(status.st_mtim);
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
