#include "render/json/cover.h"
#include "analysis/coverage/witnesses.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/thresholds.h"
#include "cli/values.h"
#include "render/text/coverage/baseline.h"

enum { USUAL_LENGTH = 5, LONGER_LENGTH = 10 };

static char *by, *path_wanted;
static gboolean complete, missing, use_verdicts, lists_instantiations;

static bool choose_view(CoverView *view, GError **error)
{
    unsigned grouping = 0;
    if (!choice_option("--by", by, (const char *const[]){"file", "folder", "function"}, 3, &grouping, error))
        return false;
    if ((by != NULL) + (complete != 0) + (missing != 0) + (path_wanted != NULL) > 1 ||
        (path_wanted && base_is_wanted()))
        return fail(
            error,
            "--by, --missing, --complete and --path are different views: choose one\n--path takes no --against.");
    *view = by                            ? (CoverView)(COVER_BY_FILE + grouping)
            : complete                    ? COVER_COMPLETING
            : missing                     ? COVER_MISSING
            : base_is_wanted()            ? COVER_TOTALS
            : selection_names_functions() ? COVER_DETAIL
                                          : COVER_OVERVIEW;
    return true;
}

static bool tell_witnesses(const Invocation *invocation, const CoverageInput *input, GError **error)
{
    const FunctionProfile *profiled = selection_of_one(input->loaded.project, "--path", error);
    g_auto(Path) path = {0};
    if (!profiled || !path_init_from_id(&path, profiled->function, path_wanted, error))
        return false;
    g_autoptr(GArray) witnesses = witnesses_of(input->loaded.profile, &path);
    if (invocation->json)
        witnesses_write_json(stdout, &path, witnesses);
    else
        witnesses_print(&invocation->console, &path, witnesses);
    return true;
}

static bool tell_coverage(Invocation *invocation, const CoverageInput *input, CoverView view, GError **error)
{
    const guint most = length_asked(view == COVER_OVERVIEW ? USUAL_LENGTH : LONGER_LENGTH);
    const bool lists_paths = invocation->json || view == COVER_OVERVIEW || view == COVER_DETAIL;
    const guint explained = invocation->json ? G_MAXUINT : most;
    const CoverageDetail detail = {lists_paths ? most : 0, complete ? explained : 0, use_verdicts,
                                   !invocation->json && !lists_instantiations && !complete,
                                   invocation->json || view == COVER_BY_FUNCTION || view == COVER_DETAIL || complete};
    progress_begin("measuring coverage");
    g_autoptr(Coverage) coverage = coverage_new(input->loaded.functions, input->scope, detail);
    progress_end();
    g_auto(Base) base = {0};
    if (!base_load(&base, invocation, input, coverage, use_verdicts, error))
        return false;

    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) checks = thresholds_check(input, coverage, base.baseline, failures);
    if (invocation->json)
        cover_write_json(stdout, coverage, base.baseline, checks);
    else
        cover_print(&invocation->console, input->loaded.project, coverage, view, most);
    if (base.baseline && !invocation->json)
        baseline_print(&invocation->console, base.baseline, input->changes ? NULL : coverage,
                       length_asked(2 * LONGER_LENGTH));
    for (guint i = 0; i < failures->len; i++)
        check_failed(invocation, failures->pdata[i]);
    return true;
}

static bool cover(Invocation *invocation, GError **error)
{
    CoverView view = COVER_OVERVIEW;
    g_auto(CoverageInput) input = {0};
    if (!selection_take_path(&path_wanted, error) || !choose_view(&view, error))
        return false;
    invocation->needs |= path_wanted || complete ? HOLDS_PATHS : 0;
    if (!coverage_input_load(&input, invocation, 0, error) || !thresholds_settle(&input, path_wanted, error))
        return false;
    return path_wanted ? tell_witnesses(invocation, &input, error) : tell_coverage(invocation, &input, view, error);
}

const Command cover_command = {
    .name = "cover",
    .operands = "[DATA...]",
    .summary = "What have the tests not done?",
    .details = "The figure for paths is the mean of the functions' own.\n"
               "A function with more than 64 paths is asked only for a basis of them.\n\n"
               "Examples:\n  footpath cover --exclude tests --objects build --fail-under lines=90,paths=60\n"
               "  footpath cover --missing --include src/parser.c\n"
               "  footpath cover --function parse_string\n"
               "  footpath cover --against main.footpath --max-lost 0\n"
               "  git diff origin/main... | footpath cover --diff - --fail-under branches=100 --allow-empty\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"missing", 0, 0, G_OPTION_ARG_NONE, &missing, "List the lines, outcomes and conditions that lack a test",
             NULL},
            {"instantiations", 0, 0, G_OPTION_ARG_NONE, &lists_instantiations,
             "List a template's instantiations, and a function's variants, apart", NULL},
            {"use-verdicts", 0, 0, G_OPTION_ARG_NONE, &use_verdicts,
             "Let paths that solve has proved impossible raise the figure for paths", NULL},
            {"by", 0, 0, G_OPTION_ARG_FILENAME, &by, "List every file, folder or function", "file|folder|function"},
            {"complete", 0, 0, G_OPTION_ARG_NONE, &complete, "List a few paths that would complete branch coverage",
             NULL},
            {"path", 0, 0, G_OPTION_ARG_FILENAME, &path_wanted, "List the runs that took this path of the --function",
             "ID"},
            {0},
        },
    .shared_options = {threshold_options, base_options, length_options, selection_options, coverage_options,
                       run_options, remap_options},
    .needs = HOLDS_EDGES,
    .run = cover,
};
