#include "model/file_names.h"

#include "model/intern.h"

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

static const char *current_folder(void)
{
    static char *here;
    here = here ? here : file_resolve(".");
    return here;
}

static bool is_anchored(const char *pattern)
{
    return *pattern == '/' || g_str_has_prefix(pattern, "./") || g_str_has_prefix(pattern, "../") ||
           g_str_equal(pattern, ".") || g_str_equal(pattern, "..");
}

bool file_matches(const char *pattern, const char *path)
{
    g_autofree char *absolute = *path == '/' ? NULL : file_resolve(path);
    path = absolute ? absolute : path;
    g_autofree char *glob = is_anchored(pattern) ? file_resolve(pattern) : g_strdup(pattern);
    if (g_str_has_suffix(glob, "/"))
        glob[strlen(glob) - 1] = '\0';
    for (const char *slash = is_anchored(pattern) ? NULL : strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (is_at_or_below(glob, slash + 1))
            return true;
    return is_at_or_below(glob, path);
}

bool file_matches_from_here(const char *pattern, const char *path)
{
    g_autofree char *absolute = *path == '/' ? g_strdup(path) : file_resolve(path),
                    *here = g_strconcat(current_folder(), "/", NULL);
    size_t shared = 0;
    for (size_t i = 0; here[i] && here[i] == absolute[i]; i++)
        shared = here[i] == '/' ? i : shared;
    here[shared] = '\0';
    return file_matches(pattern,
                        absolute + (shared && !is_anchored(pattern) && file_matches(pattern, here) ? shared : 0));
}

void patterns_add(char ***patterns, const char *pattern)
{
    const guint count = *patterns ? g_strv_length(*patterns) : 0;
    *patterns = g_renew(char *, *patterns, count + 2);
    (*patterns)[count] = g_strdup(pattern);
    (*patterns)[count + 1] = NULL;
}

static bool matches_any(FileFilter filter, char *const *patterns, const char *path)
{
    while (patterns && *patterns && !(filter.is_from_here ? file_matches_from_here : file_matches)(*patterns, path))
        patterns++;
    return patterns && *patterns;
}

bool file_filter_passes(FileFilter filter, const char *path)
{
    return (!filter.includes || matches_any(filter, filter.includes, path)) &&
           !matches_any(filter, filter.excludes, path);
}

const char *file_below_here(const char *path)
{
    const size_t length = strlen(current_folder());
    return !strncmp(path, current_folder(), length) && path[length] == '/' ? path + length + 1 : path;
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
