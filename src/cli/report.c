#include "render/report.h"
#include "cli/input.h"
#include "model/select.h"

enum { DEFAULT_TOP = 10, MOST_DECISIONS = 9, NOT_GIVEN = G_MININT };

static char **functions, **files;
static int top = NOT_GIVEN;
static gboolean all;

static bool report(Invocation *invocation, GError **error)
{
    if (top != NOT_GIVEN && top < 1)
        return fail(error, "--top must be at least 1");
    g_autoptr(Profile) profile = input_read_runs(invocation, 0, error);
    g_autoptr(Project) project = profile ? input_project(profile) : NULL;
    g_autoptr(GPtrArray) subjects = project ? select_many(project, functions, files, error) : NULL;
    if (!subjects)
        return false;
    input_warn_of_edits(profile, subjects);

    g_autoptr(HotPaths) hot = hot_paths_new(subjects);
    const guint shown = top != NOT_GIVEN ? (guint)top : invocation->json || all ? G_MAXUINT : DEFAULT_TOP;
    if (invocation->json)
        report_write_json(stdout, project, hot, shown, all || functions ? subjects : NULL);
    else
        report_print(&invocation->page, project, hot, shown, all ? G_MAXUINT : MOST_DECISIONS);
    return true;
}

const Command report_command = {
    .name = "report",
    .operands = "[DATA...]",
    .summary = "Which paths are hot?",
    .details = "Paths are ranked by work: how often they ran, times the instructions on them.\n"
               "DATA is a data folder or a file from merge; it defaults to footpath.data.\n\n"
               "Examples:\n  footpath report\n  footpath report --file 'src/parse*' --top 20\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &functions,
             "Only functions with this name or glob; may repeat", "NAME"},
            {"file", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, "Only functions in files that match; may repeat",
             "GLOB"},
            {"top", 0, 0, G_OPTION_ARG_INT, &top, "List this many paths (10; in JSON, all)", "N"},
            {"all", 0, 0, G_OPTION_ARG_NONE, &all,
             "List every path and decision; in JSON, functions that never ran too", NULL},
            {0},
        },
    .run = report,
};
