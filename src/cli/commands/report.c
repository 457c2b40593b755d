#include "render/json/report.h"
#include "analysis/hot/correlations.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/load.h"
#include "cli/input/needs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/warnings.h"
#include "render/json/correlations.h"
#include "render/text/correlations.h"
#include "render/text/report.h"

enum { USUAL_LENGTH = 10, MOST_DECISIONS = 9 };

static char *weight;
static gboolean wants_correlations;

static bool report_correlations(const Invocation *invocation, const GPtrArray *functions, GError **error)
{
    if (weight)
        return fail(error, "--by ranks paths, and --correlated lists none");
    g_autoptr(GArray) correlations = correlations_of(functions);
    if (invocation->json)
        json_write_line(stdout, json_correlations(correlations, length_asked(G_MAXUINT)));
    else
        correlations_print(&invocation->console, correlations, length_asked(USUAL_LENGTH));
    return true;
}

static bool report(Invocation *invocation, GError **error)
{
    g_auto(LoadedProfile) loaded = {0};
    Metric by = BY_WORK;
    if (!profile_load(&loaded, invocation, (LoadPlan){.may_be_empty = true}, error) ||
        !input_choose_weight(loaded.project, weight, &by, error))
        return false;
    warn_of_edits(loaded.profile, loaded.functions);
    if (wants_correlations)
        return report_correlations(invocation, loaded.functions, error);

    g_autoptr(HotPaths) hot = hot_paths_new(loaded.functions, by);
    if (invocation->json)
        report_write_json(stdout, loaded.project, hot, length_asked(G_MAXUINT),
                          length_is_all() || selection_names_functions() ? loaded.functions : NULL);
    else
        report_print(&invocation->console, loaded.project, hot, length_asked(USUAL_LENGTH),
                     length_is_all() ? G_MAXUINT : MOST_DECISIONS);
    return true;
}

const Command report_command = {
    .name = "report",
    .operands = "[DATA...]",
    .summary = "Which paths are hot?",
    .details = "Paths are ranked by time, if footpath run --time has sampled it. Otherwise they are ranked by work:\n"
               "how often they ran, times the instructions on them.\nA path has stopped part way if exit, longjmp, an "
               "exception or a crash cut it short.\n"
               "DATA is a data folder or a file from merge; it defaults to footpath.data.\n\n"
               "Examples:\n  footpath report\n  footpath report --file 'src/parse*' --top 20\n  footpath report "
               "--correlated\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"by", 0, 0, G_OPTION_ARG_FILENAME, &weight, "Rank by this (time if the data has it, or else work)",
             WEIGHT_NAMES},
            {"correlated", 0, 0, G_OPTION_ARG_NONE, &wants_correlations,
             "List the decisions that earlier ones all but settle", NULL},
            {0},
        },
    .shared_options = {length_options, selection_options, run_options, remap_options},
    .needs = HOLDS_PATHS,
    .run = report,
};
