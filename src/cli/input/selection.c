#include "cli/input/selection.h"

#include "cli/command.h"
#include "cli/settings.h"
#include "cli/values.h"
#include "model/project/newest.h"

static char **function_names, **includes, **excludes;
static guint top;
static gboolean all;

static gboolean add_include(const char *option G_GNUC_UNUSED, const char *pattern, void *data G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED)
{
    patterns_add(&includes, pattern);
    return true;
}

const GOptionEntry selection_options[] = {
    {"function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &function_names,
     "Only functions with this name or glob; may repeat", "FUNCTION"},
    {"include", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_include, "Only files that match; may repeat",
     "GLOB"},
    {"file", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_include, "The same as --include", "GLOB"},
    {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &excludes, "Leave out files that match; may repeat", "GLOB"},
    {0},
};

static bool has_matching_file(const GPtrArray *units, const char *pattern, bool (*test)(const char *, const char *))
{
    for (guint i = 0; i < units->len; i++) {
        const GArray *files = ((const Unit *)units->pdata[i])->files;
        for (guint j = 0; j < files->len; j++)
            if (test(pattern, g_array_index(files, SourceFile, j).path))
                return true;
    }
    return false;
}

static void add_aliases(const GPtrArray *units)
{
    for (guint i = 0; i < units->len; i++) {
        const GArray *aliases = ((const Unit *)units->pdata[i])->aliases;
        for (guint j = 0; j < aliases->len; j++)
            file_add_alias(g_array_index(aliases, FileAlias, j).path, g_array_index(aliases, FileAlias, j).alias);
    }
}

/* The outermost of the folders round the current one that the pattern matches; or null. */
static char *folder_named(const char *pattern)
{
    char *found = NULL;
    g_autofree char *folder = file_resolve(".");
    for (; *folder && file_matches(pattern, folder); *strrchr(folder, '/') = '\0') {
        g_free(found);
        found = g_strdup(folder);
    }
    return found;
}

/* A project's settings name all its folders, and one program may have code from only some. */
static bool may_be_idle(const char *pattern)
{
    g_autofree char *path = g_canonicalize_filename(pattern, settings_folder());
    return settings_gave("exclude") && (strpbrk(pattern, "*?[") || g_file_test(path, G_FILE_TEST_EXISTS));
}

/* An --include that matches nothing else means such a folder after all. */
static void settle_patterns(const Profile *profile)
{
    static bool is_settled;
    g_autoptr(GPtrArray) units = values_by_id(profile->units);
    add_aliases(units);
    for (char **pattern = includes; !is_settled && pattern && *pattern; pattern++) {
        char *folder = has_matching_file(units, *pattern, file_is_included) ? NULL : folder_named(*pattern);
        if (folder) {
            g_free(*pattern);
            *pattern = folder;
        }
    }
    for (char **pattern = excludes; !is_settled && pattern && *pattern; pattern++)
        if (!has_matching_file(units, *pattern, file_is_excluded) && !may_be_idle(*pattern))
            say("--exclude %s matches no file", *pattern);
    is_settled = true;
}

/* For the same reason, only one of the settings' patterns to include has to match. */
static void drop_idle_includes(const Project *project, FileMatch match)
{
    char **kept = includes;
    for (char **pattern = includes; *pattern; pattern++) {
        g_autoptr(GPtrArray) found =
            select_many(project, function_names, (FileFilter){(char *[]){*pattern, NULL}, NULL}, match, NULL);
        if (found || (kept == includes && !pattern[1]))
            *kept++ = *pattern;
        else
            g_free(*pattern);
    }
    *kept = NULL;
}

static GPtrArray *choose(const Project *project, FileMatch match, GError **error)
{
    static bool has_chosen;
    settle_patterns(project->profile);
    if (settings_gave("include") && !has_chosen)
        drop_idle_includes(project, match);
    has_chosen = true;
    return select_many(project, function_names, selection_files(), match, error);
}

GPtrArray *selection_of(const Project *project, GError **error)
{
    return choose(project, BY_OWN_FILE, error);
}

GPtrArray *selection_of_some(const Project *project, FileMatch match, GError **error)
{
    g_autoptr(GPtrArray) functions = choose(project, match, error);
    if (functions && !functions->len)
        fail(error, "--exclude leaves no function");
    return functions && functions->len ? g_steal_pointer(&functions) : NULL;
}

const FunctionProfile *selection_of_one(const Project *project, const char *option, GError **error)
{
    if (function_names && !function_names[1])
        return select_one(project, function_names[0], error);
    fail(error, "%s needs one --function", option);
    return NULL;
}

bool selection_is_narrowed(void)
{
    return function_names || includes || excludes;
}

/* Older builds of a function go by its name too, but its variants do not. */
static FunctionSet *set_of(const Profile *profile, const GPtrArray *functions)
{
    FunctionSet *set = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(function_hash_name, functions_share_name);
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        g_hash_table_add(profiled->is_variant ? set : names,
                         profiled->is_variant ? GSIZE_TO_POINTER(profiled->function->key) : (void *)profiled->function);
    }
    g_autoptr(GArray) versions = newest_versions(profile);
    for (guint i = 0; i < versions->len; i++) {
        const Function *function = g_array_index(versions, Version, i).function;
        if (g_hash_table_contains(names, function))
            g_hash_table_add(set, GSIZE_TO_POINTER(function->key));
    }
    return set;
}

bool selection_set(const Profile *profile, Selecting what, FunctionSet **set, GError **error)
{
    char *const *names = what == BY_FILES ? NULL : function_names;
    const bool by_files = what != BY_FUNCTIONS && (includes || excludes);
    if (!names && !by_files)
        return true;
    g_autoptr(Project) project = project_new(profile);
    settle_patterns(profile);
    g_autoptr(GPtrArray) functions =
        select_many(project, names, by_files ? selection_files() : (FileFilter){0}, BY_OWN_FILE, error);
    *set = functions ? set_of(profile, functions) : NULL;
    return functions && (functions->len || fail(error, "--exclude leaves no function"));
}

bool take_path_from_name(char *name, char **id, GError **error)
{
    char *mark = strrchr(name, '#');
    if (!mark || !mark[1] || mark[1 + strspn(mark + 1, G_CSET_DIGITS)])
        return true;
    if (*id)
        return fail(error, "%s names a path, and so does --path", name);
    *id = g_strdup(mark + 1);
    *mark = '\0';
    g_strchomp(name);
    return true;
}

bool selection_take_path(char **id, GError **error)
{
    return !function_names || take_path_from_name(*function_names, id, error);
}

FileFilter selection_files(void)
{
    return (FileFilter){includes, excludes};
}

bool selection_names_functions(void)
{
    return function_names;
}

static gboolean set_top(const char *option, const char *text, void *data G_GNUC_UNUSED, GError **error)
{
    return size_option(option, text, 1, G_MAXINT, &top, error);
}

const GOptionEntry length_options[] = {
    {"top", 0, 0, G_OPTION_ARG_CALLBACK, set_top, "List this many", "N"},
    {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Cut no list short", NULL},
    {0},
};

guint length_asked(guint usual)
{
    return top ? top : all ? G_MAXUINT : usual;
}

bool length_is_all(void)
{
    return all;
}
