#include "model/project/file_filter.h"

#include "base/file_names.h"
#include "base/intern.h"

#include <glib.h>

static GHashTable *aliases; /* A GPtrArray of them by path. */

void file_add_alias(const char *path, const char *alias)
{
    aliases = aliases ? aliases : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(aliases, path))
        g_hash_table_insert(aliases, (void *)path, g_ptr_array_new());
    if (!g_ptr_array_find(g_hash_table_lookup(aliases, path), alias, NULL))
        g_ptr_array_add(g_hash_table_lookup(aliases, path), (void *)alias);
}

static bool holds(const char *folder, const char *name, GFileTest test)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, test);
}

static bool holds_any(const char *folder, const char *const *names)
{
    while (*names && !holds(folder, *names, G_FILE_TEST_IS_REGULAR))
        names++;
    return *names;
}

/* Null if nothing shows where it is. A submodule's .git is a file, and its project goes on above it. */
static const char *find_root(const char *start)
{
    static const char *const build_files[] = {
        "CMakeLists.txt", "meson.build", "configure", "configure.ac", "Makefile",   "makefile",
        "GNUmakefile",    "build.ninja", "WORKSPACE", "MODULE.bazel", "SConstruct", NULL,
    };
    static GHashTable *roots; /* By the folder that was asked about. */
    roots = roots ? roots : g_hash_table_new(NULL, NULL);
    void *root = NULL;
    if (g_hash_table_lookup_extended(roots, intern(start), NULL, &root))
        return root;
    for (g_autofree char *folder = g_strdup(start); *folder == '/' && folder[1]; *strrchr(folder, '/') = '\0') {
        const bool is_top = holds(folder, ".git", G_FILE_TEST_IS_DIR);
        if (holds_any(folder, build_files) || (is_top && !root))
            root = (void *)intern(folder);
        if (is_top)
            break;
    }
    g_hash_table_insert(roots, (void *)intern(start), root);
    return root;
}

const char *project_root(void)
{
    const char *root = find_root(current_folder());
    return root ? root : current_folder();
}

/* Such a folder has the project's subfolders, and none of its sources. */
static bool builds_out_of_tree(void)
{
    static const char *const outputs[] = {"CMakeCache.txt", "meson-private/coredata.dat", "config.status", NULL},
                             *const inputs[] = {"CMakeLists.txt", "meson.build", "configure", NULL};
    static int answer = -1;
    answer = answer < 0 ? holds_any(project_root(), outputs) && !holds_any(project_root(), inputs) : answer;
    return answer;
}

/* The length of the folder whose name says nothing of the file: the one that it shares with the project. */
static size_t base_length(const char *path)
{
    g_autofree char *root = g_strconcat(project_root(), "/", NULL), *folder = g_path_get_dirname(path);
    size_t shared = 0;
    for (size_t i = 0; root[i] && root[i] == path[i]; i++)
        shared = root[i] == '/' ? i : shared;
    const char *own_root = builds_out_of_tree() ? find_root(folder) : NULL;
    return own_root ? MAX(shared, (size_t)(strrchr(own_root, '/') - own_root)) : shared;
}

static bool matches_name(const char *pattern, const char *path)
{
    if (!file_matches(pattern, path))
        return false;
    const size_t length = pattern_is_anchored(pattern) ? 0 : base_length(path);
    g_autofree char *base = g_strndup(path, length + 1);
    return !length || !file_matches(pattern, base) || file_matches(pattern, path + length);
}

/* `src` means the project's own folder of that name, if it has one, and not /usr/src. */
static bool means_own_folder(const char *pattern)
{
    g_autofree char *first = g_strndup(pattern, strcspn(pattern, "/"));
    return !pattern_is_anchored(pattern) && !builds_out_of_tree() && holds(project_root(), first, G_FILE_TEST_IS_DIR);
}

static bool matches_by_name(const char *pattern, const char *name, bool includes)
{
    g_autofree char *absolute = *name == '/' ? NULL : file_resolve(name);
    name = absolute ? absolute : name;
    return matches_name(pattern, name) && (!includes || file_below(project_root(), name) || !means_own_folder(pattern));
}

static bool matches(const char *pattern, const char *path, bool includes)
{
    const GPtrArray *names = aliases ? g_hash_table_lookup(aliases, path) : NULL;
    for (guint i = 0; names && i < names->len; i++)
        if (matches_by_name(pattern, names->pdata[i], includes))
            return true;
    if (matches_by_name(pattern, path, includes))
        return true;
    /* The build may have named the file by where the link leads. */
    g_autofree char *link = g_build_filename(project_root(), pattern, NULL);
    return !pattern_is_anchored(pattern) && g_file_test(link, G_FILE_TEST_IS_SYMLINK) && file_matches(link, path);
}

bool file_is_included(const char *pattern, const char *path)
{
    return matches(pattern, path, true);
}

bool file_is_excluded(const char *pattern, const char *path)
{
    return matches(pattern, path, false);
}

static bool matches_any(char *const *patterns, const char *path, bool includes)
{
    while (patterns && *patterns && !matches(*patterns, path, includes))
        patterns++;
    return patterns && *patterns;
}

bool file_filter_passes(FileFilter filter, const char *path)
{
    return (!filter.includes || matches_any(filter.includes, path, true)) && !matches_any(filter.excludes, path, false);
}
