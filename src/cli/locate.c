#include "cli/locate.h"

#include "cli/input.h"
#include "cli/selection.h"
#include "cli/sides.h"
#include "render/locate.h"

enum { USUAL_LENGTH = 10 };

static char *formula_name, *clue_name;

/* The outcome of a run says nothing of code that has been edited since. */
static guint drop_outdated(GPtrArray *runs, const Project *project)
{
    g_autoptr(GHashTable) old = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < project->set_aside->len; i++)
        g_hash_table_add(old, &((Function *)project->set_aside->pdata[i])->key);
    const guint before = runs->len;
    for (guint i = runs->len; g_hash_table_size(old) && i--;) {
        const Counts *counts = ((const Run *)runs->pdata[i])->counts;
        guint j = 0;
        while (j < counts->len && !g_hash_table_contains(old, &g_array_index(counts, Count, j).function))
            j++;
        if (j < counts->len)
            g_ptr_array_remove_index_fast(runs, i);
    }
    return before - runs->len;
}

Spectra *spectra_of_tests(const Project *project, const GPtrArray *subjects, GError **error)
{
    g_autoptr(GPtrArray) runs = labelled_runs(project->profile);
    const guint outdated = drop_outdated(runs, project);
    g_autofree char *left_out = counted(outdated, "run"), *all = counted(runs->len, "labelled run");
    if (outdated)
        say("leaving out %s of code that has been edited since", left_out);
    guint failed = 0;
    for (guint i = 0; i < runs->len; i++)
        failed += run_has_failed(runs->pdata[i]);
    if (!runs->len)
        fail(error, "the data has no labelled run\nRecord each test with footpath run --label NAME -- COMMAND.");
    else if (!failed || failed == runs->len)
        fail(error, "no run %s, of %s\nlocate needs runs that exit with 0, and runs that do not.",
             failed ? "passed" : "failed", all);
    else
        return spectra_new(subjects, runs, BY_WORK);
    return NULL;
}

static bool choose(const char *option, const char *word, const char *const *names, unsigned count, unsigned *index,
                   GError **error)
{
    if (!word || choose_name(word, names, count, index, error))
        return true;
    g_prefix_error(error, "%s %s: ", option, word);
    return false;
}

static bool locate(Invocation *invocation, GError **error)
{
    unsigned formula = FORMULA_OCHIAI, clue = CLUE_PATHS;
    if (!choose("--formula", formula_name, formula_names, FORMULA_COUNT, &formula, error) ||
        !choose("--rank", clue_name, clue_names, CLUE_COUNT, &clue, error))
        return false;
    g_autoptr(Profile) profile = input_read_runs(invocation, 0, error);
    g_autoptr(Project) project = profile ? input_project(profile) : NULL;
    g_autoptr(GPtrArray) subjects =
        project && input_needs_paths(project, "the data", error) ? selection_of(project, error) : NULL;
    g_autoptr(Spectra) spectra = subjects ? spectra_of_tests(project, subjects, error) : NULL;
    if (!spectra)
        return false;
    input_warn_of_edits(profile, subjects);
    if (project->has_mode[MODE_TARGETED])
        say("a targeted profile lacks cold and unfinished paths, which is where bugs often are");
    g_auto(Lineup) lineup = lineup_of(subjects, spectra, (Formula)formula, (Clue)clue);
    if (invocation->json)
        json_write_line(stdout, json_lineup(&lineup, length_asked(G_MAXUINT), false));
    else
        locate_print(&invocation->page, project, &lineup, length_asked(USUAL_LENGTH));
    return true;
}

const Command locate_command = {
    .name = "locate",
    .operands = "[DATA...]",
    .summary = "Where is the bug, given labelled runs that passed and failed?",
    .details = "It ranks decisions, and combinations of them on one path, by how well they go with failure.\n"
               "A run has failed if its exit status was not 0. Leave out the code that checks the results.\n\n"
               "Example:\n  for input in tests/*.json; do footpath run --label $input -- ./check $input; done\n"
               "  footpath locate --exclude tests\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"formula", 0, 0, G_OPTION_ARG_FILENAME, &formula_name, "How to score (ochiai)",
             "ochiai|tarantula|jaccard"},
            {"rank", 0, 0, G_OPTION_ARG_FILENAME, &clue_name,
             "Combinations too (paths), single decisions, or runs of statements", "paths|branches|lines"},
            {0},
        },
    .shared_options = {length_options, selection_options, input_options},
    .run = locate,
};
