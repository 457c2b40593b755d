#include "cli/selection.h"

#include "model/select.h"

static char **functions, **includes, **excludes;
static guint top;
static gboolean all;

/* A project may well lie below a folder that is called tests. */
static gboolean add_exclude(const char *option G_GNUC_UNUSED, const char *pattern, void *data G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED)
{
    const bool is_above = *pattern != '/' && *pattern != '.' && file_matches(pattern, ".");
    g_autofree char *here = g_strconcat("./", pattern, NULL), *below = g_strconcat("./*/", pattern, NULL);
    patterns_add(&excludes, is_above ? here : pattern);
    if (is_above)
        patterns_add(&excludes, below);
    return true;
}

static gboolean add_include(const char *option G_GNUC_UNUSED, const char *pattern, void *data G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED)
{
    patterns_add(&includes, pattern);
    return true;
}

const GOptionEntry selection_options[] = {
    {"function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &functions, "Only functions with this name or glob; may repeat",
     "FUNCTION"},
    {"include", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_include, "Only files that match; may repeat",
     "GLOB"},
    {"file", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_include, "The same as --include", "GLOB"},
    {"exclude", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_exclude, "Leave out files that match; may repeat",
     "GLOB"},
    {0},
};

GPtrArray *selection_of(const Project *project, GError **error)
{
    return select_many(project, functions, selection_files(), error);
}

GPtrArray *selection_of_some(const Project *project, GError **error)
{
    g_autoptr(GPtrArray) subjects = selection_of(project, error);
    if (subjects && !subjects->len)
        fail(error, "--exclude leaves no function");
    return subjects && subjects->len ? g_steal_pointer(&subjects) : NULL;
}

const Subject *selection_of_one(const Project *project, const char *option, GError **error)
{
    if (functions && !functions[1])
        return select_one(project, functions[0], error);
    fail(error, "%s needs one --function", option);
    return NULL;
}

bool selection_is_narrowed(void)
{
    return functions || includes || excludes;
}

bool selection_keys(const Profile *profile, FunctionSet **keys, GError **error)
{
    g_autoptr(Project) project = selection_is_narrowed() ? project_new(profile) : NULL;
    g_autoptr(GPtrArray) subjects = project ? selection_of_some(project, error) : NULL;
    *keys = subjects ? g_hash_table_new(NULL, NULL) : NULL;
    for (guint i = 0; subjects && i < subjects->len; i++)
        g_hash_table_add(*keys, GSIZE_TO_POINTER(((const Subject *)subjects->pdata[i])->function->key));
    return subjects || !project;
}

FileFilter selection_files(void)
{
    return (FileFilter){includes, excludes};
}

bool selection_names_functions(void)
{
    return functions;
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
