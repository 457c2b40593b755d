#include "cli/input/base.h"

#include "cli/input/data.h"
#include "cli/input/needs.h"
#include "cli/input/selection.h"
#include "model/project/outlines.h"

static char *name;

const GOptionEntry base_options[] = {
    {"against", 0, 0, G_OPTION_ARG_FILENAME, &name, "Say what has been lost and gained since this earlier data",
     "DATA"},
    {0},
};

bool base_is_wanted(void)
{
    return name;
}

/* Its source has usually been edited since, and then no pattern can be tried on it. */
static bool make_scope(Base *base, GError **error)
{
    ScopeOptions options = coverage_scope_options(base->loaded.profile);
    base->scope = scope_new(base->loaded.functions, options, NULL);
    if (base->scope)
        return true;
    options.patterns[EXCLUDED_LINES] = options.patterns[EXCLUDED_BRANCHES] = NULL;
    base->scope = scope_new(base->loaded.functions, options, error);
    if (base->scope)
        say("%s lacks its source, so its totals include the lines that patterns exclude\nmerge --with-source keeps it.",
            name);
    g_prefix_error(error, "%s: ", name);
    return base->scope;
}

/* A test program that has stopped running takes its files out of the data, though they are still there. */
static void add_absent_files(Baseline *baseline, const Project *project)
{
    g_autoptr(GHashTable) built = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < project->functions->len; i++)
        g_hash_table_add(built, (void *)((const FunctionProfile *)project->functions->pdata[i])->function->at.file);
    for (guint i = 0; i < baseline->absent->len; i++) {
        const FileCounts *file = baseline->absent->pdata[i];
        g_autofree char *path = file_resolve(file->path);
        const guint before = baseline->lost->len;
        if (!g_hash_table_contains(built, file->path) && file_below(project_root(), path) &&
            g_file_test(path, G_FILE_TEST_EXISTS))
            baseline_lose_file(baseline, file);
        if (baseline->lost->len > before)
            say("%s ran in %s, but no program with it has started now, so its lines are lost",
                file_for_display(file->path), name);
    }
}

bool base_load(Base *base, Invocation *invocation, const CoverageInput *input, const Coverage *coverage,
               bool scores_by_verdicts, GError **error)
{
    LoadedProfile *loaded = &base->loaded;
    if (!name)
        return true;
    loaded->profile = input_read_named(invocation, name, error);
    loaded->project = loaded->profile ? project_new(loaded->profile) : NULL;
    if (!loaded->project || !needs_check(HOLDS_EDGES, loaded->project, name, error))
        return false;
    project_add_outlines(loaded->project);
    /* What the options name may be new. */
    loaded->functions = selection_of_some(loaded->project, BY_ANY_FILE, NULL);
    if (!loaded->functions)
        loaded->functions = select_many(loaded->project, NULL, (FileFilter){0}, BY_ANY_FILE, NULL);
    if (!make_scope(base, error))
        return false;
    progress_begin("comparing with %s", name);
    base->coverage =
        coverage_new(loaded->functions, base->scope, (CoverageDetail){.scores_by_verdicts = scores_by_verdicts});
    g_auto(MovedLines) moved = moved_lines_between((Revision){loaded->profile, loaded->functions},
                                                   (Revision){input->loaded.profile, input->loaded.functions},
                                                   scope_options(base->scope)->find_lines);
    base->baseline = baseline_new(base->coverage, coverage, &moved);
    progress_end();
    if (!scope_has_diff(coverage->scope) && !selection_names_functions())
        add_absent_files(base->baseline, input->loaded.project);
    return base->baseline->has_common_code || !coverage->files->len ||
           fail(error, "%s has none of the code that is measured\nIf it was built in another folder, give --remap.",
                name);
}

void base_clear(Base *base)
{
    g_clear_pointer(&base->baseline, baseline_free);
    g_clear_pointer(&base->coverage, coverage_free);
    g_clear_pointer(&base->scope, scope_free);
    loaded_profile_clear(&base->loaded);
}
