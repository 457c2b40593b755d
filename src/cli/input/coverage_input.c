#include "cli/input/coverage_input.h"

#include "cli/input/diff.h"
#include "cli/input/selection.h"
#include "cli/input/source_lines.h"
#include "cli/input/warnings.h"
#include "cli/settings.h"
#include "cli/values.h"
#include "format/source.h"
#include "model/project/changed_files.h"
#include "model/project/newest.h"

static char **object_folders, **excluded_functions, *diff_name;
static gboolean wants_exceptions, ignores_markers;
static unsigned mcdc_form;
static GRegex *patterns[EXCLUDED_EXCEPTIONS];

static gboolean set_mcdc_form(const char *option, const char *text, void *data G_GNUC_UNUSED, GError **error)
{
    return choice_option(option, text, mcdc_form_names, MCDC_FORM_COUNT, &mcdc_form, error);
}

/* One that is repeated is an alternative. */
static gboolean add_pattern(const char *option, const char *text, void *data G_GNUC_UNUSED, GError **error)
{
    if (!*text)
        return fail(error, "%s: an empty pattern would match every line", option);
    GRegex **pattern = &patterns[g_str_has_suffix(option, "lines") ? EXCLUDED_LINES : EXCLUDED_BRANCHES];
    g_autoptr(GRegex) earlier = *pattern;
    g_autoptr(GRegex) added = g_regex_new(text, G_REGEX_RAW, 0, error);
    /* Each keeps its own flags, and numbers its own groups. */
    g_autofree char *both =
        added && earlier ? g_strdup_printf("(?|(?:%s)|(?:%s))", text, g_regex_get_pattern(earlier)) : NULL;
    *pattern = both ? g_regex_new(both, G_REGEX_RAW, 0, error) : g_steal_pointer(&added);
    g_prefix_error(error, "%s: ", option);
    return *pattern != NULL;
}

const GOptionEntry coverage_options[] = {
    {"objects", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &object_folders,
     "Add the programs, libraries and objects in DIR that never started; may repeat", "DIR"},
    {"diff", 0, 0, G_OPTION_ARG_FILENAME, &diff_name, "Only the lines that a unified diff changes; - is standard input",
     "FILE"},
    {"exceptions", 0, 0, G_OPTION_ARG_NONE, &wants_exceptions, "Demand the way into each catch handler, and its paths",
     NULL},
    {"no-markers", 0, 0, G_OPTION_ARG_NONE, &ignores_markers, "Ignore LCOV_EXCL_LINE and its like", NULL},
    {"exclude-function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &excluded_functions,
     "Leave out functions with this name or glob; may repeat", "FUNCTION"},
    {"exclude-lines", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_pattern,
     "Leave out lines whose text matches; may repeat", "REGEX"},
    {"exclude-branches", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_pattern,
     "Leave out the branches on lines whose text matches; may repeat", "REGEX"},
    {"mcdc", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_mcdc_form,
     "Count MC/DC as llvm-cov does, which is the default, or as GCC does", "unique-cause|masking"},
    {0},
};

/* Line numbers mean nothing unless the diff ends at the text that was built. */
static void check_against_source(CoverageInput *input, const ChangedFile *file, const Unit *unit)
{
    if (source_read(input->loaded.profile, (SourceFile){file->path, unit_source_hash(unit, file->path)}, NULL) ==
            SOURCE_CHANGED &&
        file_filter_passes(selection_files(), file->path))
        input->diff_problem = "a source that the diff changes is not the one that was built";
    const uint32_t misfit = diff_first_misfit(input->loaded.profile, file, unit);
    if (misfit) {
        say("%s:%u is not what the diff says, so the wrong lines may be measured", file_for_display(file->path),
            misfit);
        input->diff_problem = "the diff does not end at the source that was built";
    }
}

static bool has_extension(const ChangedFile *file, const char *extensions)
{
    g_autofree char *pattern = g_strdup_printf("\\.(%s)$", extensions);
    return g_regex_match_simple(pattern, file->name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool find_changed_files(CoverageInput *input, GError **error)
{
    g_autoptr(GHashTable) units = units_by_file(input->loaded.project);
    if (!changes_find_files(input->changes, units, error))
        return false;
    guint found = 0, unbuilt = 0;
    for (guint i = 0; i < input->changes->len; i++) {
        const ChangedFile *file = input->changes->pdata[i];
        if (file->path && file->is_binary && file_filter_passes(selection_files(), file->path)) {
            say("the diff takes %s for a binary file, and has none of its lines\nUse git diff --text.",
                file_for_display(file->path));
            input->diff_problem = "the diff lacks the lines of a source that it changes";
            found++;
        } else if (file->path) {
            check_against_source(input, file, g_hash_table_lookup(units, file->path));
            found++;
        } else if ((file->lines->len || file->is_binary) &&
                   has_extension(file, "[ch]|[ch](pp|xx|\\+\\+)|cc|hh|cppm|ixx|[it]pp|inl") &&
                   file_filter_passes(selection_files(), changed_file_title(file))) {
            say("the diff changes %s, but the data has no code from it%s", changed_file_title(file),
                unbuilt++ ? "" : "\n--objects adds code that never started, and --exclude leaves a file out.");
        }
    }
    if (!found && unbuilt)
        input->diff_problem = "none of the sources that the diff changes was built";
    else if (!found && input->changes->len)
        say("the diff changes no file that was built");
    return true;
}

static bool read_diff(CoverageInput *input, GError **error)
{
    input->changes = diff_read(diff_name, false, error);
    return input->changes && find_changed_files(input, error);
}

/* A recursive make with -ffile-compilation-dir=. gives the files of all its folders the names of one. */
static bool check_names(const Profile *profile, GError **error)
{
    g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
        for (guint j = 0; j < build->units->len; j++) {
            const Unit *unit = g_hash_table_lookup(profile->units, &g_array_index(build->units, uint64_t, j));
            const char *name = unit ? unit->main_file : NULL;
            const Unit *other = g_hash_table_lookup(by_name, name);
            if (other && unit_source_hash(other, name) != unit_source_hash(unit, name) &&
                file_filter_passes(selection_files(), name))
                return fail(
                    error,
                    "%s was built from two different sources that are both named %s\n"
                    "Rebuild with -ffile-prefix-map=TOP=. in place of -ffile-compilation-dir, and record again.",
                    build->path, name);
            if (name && !g_path_is_absolute(name))
                g_hash_table_insert(by_name, (void *)name, (void *)unit);
        }
    }
    return true;
}

static const GPtrArray *find_lines(const Profile *profile, SourceFile file, const char **problem)
{
    const SourceText text = source_as_built(profile, file);
    *problem = text.problem;
    return text.lines;
}

ScopeOptions coverage_scope_options(const Profile *profile)
{
    return (ScopeOptions){
        selection_files(),          NULL,    ignores_markers, wants_exceptions, (McdcForm)mcdc_form, excluded_functions,
        {patterns[0], patterns[1]}, profile, find_lines};
}

LoadPlan coverage_load_plan(guint first)
{
    return (LoadPlan){first, object_folders, .with_outlines = true, .match = BY_ANY_FILE};
}

static void warn_of_idle_names(const Project *project)
{
    for (char **name = excluded_functions; name && *name && !settings_gave("exclude-function"); name++) {
        guint i = 0;
        while (i < project->functions->len &&
               !function_matches(*name, ((const FunctionProfile *)project->functions->pdata[i])->function))
            i++;
        if (i == project->functions->len)
            say("--exclude-function %s matches no function", *name);
    }
}

bool coverage_input_finish(CoverageInput *input, GError **error)
{
    if (!check_names(input->loaded.profile, error) || (diff_name && !read_diff(input, error)))
        return false;
    warn_of_idle_names(input->loaded.project);
    warn_of_modes(input->loaded.project);
    warn_of_copies(input->loaded.profile, input->loaded.functions);
    warn_of_set_aside(input->loaded.project);
    warn_of_stale_verdicts(input->loaded.profile, input->loaded.functions);
    warn_of_edits(input->loaded.profile, input->loaded.functions);
    ScopeOptions options = coverage_scope_options(input->loaded.profile);
    options.changes = input->changes;
    input->scope = scope_new(input->loaded.functions, options, error);
    return input->scope;
}

bool coverage_input_load(CoverageInput *input, Invocation *invocation, guint first, GError **error)
{
    *input = (CoverageInput){0};
    return profile_load(&input->loaded, invocation, coverage_load_plan(first), error) &&
           coverage_input_finish(input, error);
}

void coverage_input_clear(CoverageInput *input)
{
    g_clear_pointer(&input->scope, scope_free);
    g_clear_pointer(&input->changes, g_ptr_array_unref);
    loaded_profile_clear(&input->loaded);
}

const char *coverage_option_given(const char *const *allowed)
{
    const bool is_set[] = {object_folders,
                           diff_name,
                           wants_exceptions,
                           ignores_markers,
                           excluded_functions,
                           patterns[EXCLUDED_LINES],
                           patterns[EXCLUDED_BRANCHES],
                           mcdc_form};
    G_STATIC_ASSERT(G_N_ELEMENTS(is_set) + 1 == G_N_ELEMENTS(coverage_options));
    for (size_t i = 0; i < G_N_ELEMENTS(is_set); i++)
        if (is_set[i] && !g_strv_contains(allowed, coverage_options[i].long_name) &&
            !settings_gave(coverage_options[i].long_name))
            return coverage_options[i].long_name;
    return NULL;
}
