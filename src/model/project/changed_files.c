#include "model/project/changed_files.h"

#include "base/file_names.h"
#include "base/intern.h"

typedef struct {
    GHashTable *paths;
    GHashTable *by_base_name; /* A GPtrArray of the paths that have each. */
    char *root;
} FileSearch;

/* Null if the path is in no repository here. */
static char *repository_of(const char *path)
{
    for (g_autofree char *folder = g_strdup(path); strchr(folder, '/'); *strrchr(folder, '/') = '\0') {
        g_autofree char *marker = g_build_filename(folder, ".git", NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return g_strdup(folder);
    }
    return NULL;
}

static const char *find_in(const FileSearch *finder, const char *folder, const char *name)
{
    g_autofree char *joined = g_canonicalize_filename(name, folder), *path = file_resolve(joined);
    const bool is_there =
        g_hash_table_contains(finder->paths, intern(path)) || g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return is_there ? intern(path) : NULL;
}

/* The file that `name` is, whether it was built or not; or null. */
static const char *find_nearby(const FileSearch *finder, const char *name)
{
    if (g_hash_table_contains(finder->paths, intern(name)))
        return intern(name);
    const char *path = finder->root ? find_in(finder, finder->root, name) : NULL;
    for (g_autofree char *folder = file_resolve("."); !path && folder[0] && folder[1]; *strrchr(folder, '/') = '\0')
        path = find_in(finder, folder, name);
    return path;
}

/* A file in a repository has one name there. And if the name is a file here, no other file here can be meant. */
static bool may_be_named(const char *path, const char *name, bool is_nearby)
{
    g_autofree char *ending = g_strconcat("/", name, NULL);
    if (!g_str_has_suffix(path, ending) || !g_file_test(path, G_FILE_TEST_EXISTS))
        return g_str_has_suffix(path, ending);
    g_autofree char *root = *path == '/' ? repository_of(path) : NULL;
    return !is_nearby && (!root || g_str_equal(path + strlen(root), ending));
}

static bool find_by_ending(const FileSearch *finder, ChangedFile *file, const char *name, bool is_nearby,
                           GError **error)
{
    g_autofree char *base = g_path_get_basename(name);
    const GPtrArray *paths = g_hash_table_lookup(finder->by_base_name, base);
    for (guint i = 0; paths && i < paths->len; i++) {
        if (!may_be_named(paths->pdata[i], name, is_nearby))
            continue;
        if (file->path)
            return fail(error, "%s could be %s or %s\nRun in the repository, or move the sources with --remap.", name,
                        file->path, (const char *)paths->pdata[i]);
        file->path = paths->pdata[i];
    }
    return true;
}

const char *changed_file_title(const ChangedFile *file)
{
    return file->name + (*file->name && file->name[1] == '/' ? 2 : 0);
}

static bool find_file(const FileSearch *finder, ChangedFile *file, GError **error)
{
    const char *name = changed_file_title(file), *nearby = find_nearby(finder, name);
    if (!nearby && name != file->name)
        nearby = find_nearby(finder, file->name);
    if (!nearby && file->bare) {
        name = file->bare;
        nearby = find_nearby(finder, name);
    }
    file->is_nearby = nearby;
    if (!g_hash_table_contains(finder->paths, nearby))
        return find_by_ending(finder, file, name, nearby, error);
    file->path = nearby;
    return true;
}

static void index_path(void *path, void *value G_GNUC_UNUSED, void *by_base_name)
{
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    if (!g_hash_table_contains(by_base_name, base))
        g_hash_table_insert(by_base_name, (void *)base, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(by_base_name, base), path);
}

bool changes_find_files(Changes *changes, GHashTable *paths, GError **error)
{
    g_autoptr(GHashTable) by_base_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_hash_table_foreach(paths, index_path, by_base_name);
    g_autofree char *here = file_resolve("."), *root = repository_of(here);
    for (guint i = 0; i < changes->len; i++)
        if (!find_file(&(FileSearch){paths, by_base_name, root}, changes->pdata[i], error))
            return false;
    return true;
}
