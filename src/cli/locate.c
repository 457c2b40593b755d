#include "render/locate.h"
#include "cli/input.h"
#include "cli/selection.h"
#include "cli/tests.h"

enum { USUAL_LENGTH = 10 };

static char *formula_name, *clue_name;

static bool locate(Invocation *invocation, GError **error)
{
    unsigned formula = FORMULA_OCHIAI, clue = CLUE_PATHS;
    if (!choice_option("--formula", formula_name, formula_names, FORMULA_COUNT, &formula, error) ||
        !choice_option("--rank", clue_name, clue_names, CLUE_COUNT, &clue, error))
        return false;
    g_autoptr(Profile) profile = input_read_chosen(invocation, 0, error);
    g_autoptr(Project) project = profile ? input_project(profile) : NULL;
    g_autoptr(GPtrArray) subjects = project && input_needs_paths(project, input_title(invocation, 0), error)
                                        ? selection_of_some(project, BY_OWN_FILE, error)
                                        : NULL;
    g_autoptr(Spectra) spectra = subjects ? spectra_of_tests(project, subjects, error) : NULL;
    if (!spectra)
        return false;
    if (profile->counts->len)
        say("leaving out the runs that have no label");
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
               "A run has failed unless its exit status was 0. Leave out the code that checks the results.\n\n"
               "Example:\n  for input in tests/*.json; do footpath run --label $input -- ./check $input; done\n"
               "  footpath locate --exclude tests\n\nspectra.md, in the manual, has a recipe for CTest.\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"formula", 0, 0, G_OPTION_ARG_FILENAME, &formula_name, "How to score (ochiai)",
             "ochiai|tarantula|jaccard"},
            {"rank", 0, 0, G_OPTION_ARG_FILENAME, &clue_name,
             "Combinations too (paths), single decisions, or runs of statements", "paths|branches|lines"},
            {0},
        },
    .shared_options = {length_options, selection_options, run_options, input_options},
    .run = locate,
};
