#include "render/report.h"
#include "cli/input.h"
#include "cli/selection.h"
#include "render/correlations.h"

enum { USUAL_LENGTH = 10, MOST_DECISIONS = 9 };

static char *weight;
static gboolean wants_correlations;

static bool report_correlations(const Invocation *invocation, const GPtrArray *subjects, GError **error)
{
    if (weight)
        return fail(error, "--by ranks paths, and --correlated lists none");
    g_autoptr(GArray) correlations = correlations_of(subjects);
    if (invocation->json)
        json_write_line(stdout, json_correlations(correlations, length_asked(G_MAXUINT)));
    else
        correlations_print(&invocation->page, correlations, length_asked(USUAL_LENGTH));
    return true;
}

static bool report(Invocation *invocation, GError **error)
{
    g_autoptr(Profile) profile = input_read_chosen(invocation, 0, error);
    g_autoptr(Project) project = profile ? input_project(profile) : NULL;
    g_autoptr(GPtrArray) subjects = project ? selection_of(project, error) : NULL;
    Metric by = BY_WORK;
    if (!subjects || !input_needs_paths(project, input_title(invocation, 0), error) ||
        !input_choose_weight(project, weight, &by, error))
        return false;
    input_warn_of_edits(profile, subjects);
    if (wants_correlations)
        return report_correlations(invocation, subjects, error);

    g_autoptr(HotPaths) hot = hot_paths_new(subjects, by);
    if (invocation->json)
        report_write_json(stdout, project, hot, length_asked(G_MAXUINT),
                          length_is_all() || selection_names_functions() ? subjects : NULL);
    else
        report_print(&invocation->page, project, hot, length_asked(USUAL_LENGTH),
                     length_is_all() ? G_MAXUINT : MOST_DECISIONS);
    return true;
}

const Command report_command = {
    .name = "report",
    .operands = "[DATA...]",
    .summary = "Which paths are hot?",
    .details = "Paths are ranked by work: how often they ran, times the instructions on them. A path has\n"
               "stopped part way if exit, longjmp, an exception or a crash cut it short.\n"
               "DATA is a data folder or a file from merge; it defaults to footpath.data.\n\n"
               "Examples:\n  footpath report\n  footpath report --file 'src/parse*' --top 20\n  footpath report "
               "--correlated\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"by", 0, 0, G_OPTION_ARG_FILENAME, &weight, "Rank by work, or by what --footpath-cost has measured",
             WEIGHT_NAMES},
            {"correlated", 0, 0, G_OPTION_ARG_NONE, &wants_correlations,
             "List the decisions that earlier ones all but settle", NULL},
            {0},
        },
    .shared_options = {length_options, selection_options, run_options, input_options},
    .run = report,
};
