#include "render/json/locate.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/diff.h"
#include "cli/input/load.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/test_runs.h"
#include "cli/input/warnings.h"
#include "cli/values.h"
#include "model/project/changed_files.h"
#include "render/text/locate.h"

enum { USUAL_LENGTH = 10 };

static char *formula_name, *level_name, *diff_name;

static Changes *read_changes(const Project *project, GError **error)
{
    g_autoptr(GPtrArray) changes = diff_read(diff_name, false, error);
    g_autoptr(GHashTable) units = units_by_file(project);
    if (!changes || !changes_find_files(changes, units, error))
        return NULL;
    bool has_source = false;
    for (guint i = 0; i < changes->len; i++) {
        const ChangedFile *file = changes->pdata[i];
        const uint32_t misfit =
            file->path ? diff_first_misfit(project->profile, file, g_hash_table_lookup(units, file->path)) : 0;
        has_source |= file->path != NULL;
        if (misfit) {
            fail(error, "%s:%u is not what the diff says\nThe diff must end at the source that the tests failed with.",
                 file_for_display(file->path), misfit);
            return NULL;
        }
    }
    if (!has_source)
        say("the diff changes no file that was built");
    return g_steal_pointer(&changes);
}

static bool locate(Invocation *invocation, GError **error)
{
    unsigned formula = FORMULA_OCHIAI, level = SUSPECT_LEVEL_PATHS;
    if (!choice_option("--formula", formula_name, formula_names, FORMULA_COUNT, &formula, error) ||
        !choice_option("--rank", level_name, level_names, SUSPECT_LEVEL_COUNT, &level, error))
        return false;
    g_auto(LoadedProfile) loaded = {0};
    if (!profile_load(&loaded, invocation, (LoadPlan){0}, error))
        return false;
    g_autoptr(Spectra) spectra = spectra_of_tests(loaded.project, loaded.functions, error);
    g_autoptr(GPtrArray) changes = spectra && diff_name ? read_changes(loaded.project, error) : NULL;
    if (!spectra || (diff_name && !changes))
        return false;
    if (loaded.profile->counts->len)
        say("leaving out the runs that have no label");
    warn_of_edits(loaded.profile, loaded.functions);
    if (project_holds(loaded.project, HOLDS_ESTIMATES))
        say("a targeted profile lacks cold and unfinished paths, which is where bugs often are");
    g_auto(SuspectRanking) ranking =
        suspect_ranking_of(loaded.profile, loaded.functions, spectra, (Formula)formula, (SuspectLevel)level, changes);
    if (invocation->json)
        json_write_line(stdout, json_suspect_ranking(&ranking, length_asked(G_MAXUINT), false));
    else
        locate_print(&invocation->console, loaded.project, &ranking, length_asked(USUAL_LENGTH));
    return true;
}

const Command locate_command = {
    .name = "locate",
    .operands = "[DATA...]",
    .summary = "Where is the bug, given labelled runs that passed and failed?",
    .details =
        "It ranks decisions, and combinations of them on one path, by how well they go with failure.\n"
        "A run has failed unless its exit status was 0. Leave out the code that checks the results.\n\n"
        "Examples:\n  footpath run --each-test -- ctest --test-dir build\n  git diff main | footpath locate --diff -\n"
        "  for input in tests/*.json; do footpath run --label $input -- ./check $input; done\n"
        "  footpath locate --exclude tests\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"diff", 0, 0, G_OPTION_ARG_FILENAME, &diff_name,
             "Put first the code that a unified diff changes; - is standard input", "FILE"},
            {"formula", 0, 0, G_OPTION_ARG_FILENAME, &formula_name, "How to score (ochiai)",
             "ochiai|tarantula|jaccard"},
            {"rank", 0, 0, G_OPTION_ARG_FILENAME, &level_name,
             "Combinations too (paths), single decisions, or runs of statements", "paths|branches|lines"},
            {0},
        },
    .shared_options = {length_options, selection_options, run_options, remap_options},
    .needs = HOLDS_PATHS,
    .run = locate,
};
