#include "render/json/cover.h"
#include "analysis/coverage/witnesses.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/coverage_input.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/values.h"
#include "render/text/cover.h"

#include <math.h>

enum { USUAL_LENGTH = 5, LONGER_LENGTH = 10 };

/* Far below one line in a billion, and above the rounding of a percentage. */
static const double slack = 1e-9;

#define FILE_KIND(id, name, ...) ", " #name
#define FUNCTION_KIND FILE_KIND
static const char kind_names[] =
#include "analysis/coverage/kinds.def"
    ;
static const char threshold_help[] = "Exit with 1 below this; may repeat. KIND is one of:"
#undef FILE_KIND
#define FILE_KIND(id, name, ...) " " #name
#include "analysis/coverage/kinds.def"
    ;

static char **thresholds, *by, *path_wanted;
static gboolean complete, allow_empty, use_verdicts;

static bool read_check(const char *text, Threshold *check, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    if (g_strv_length(parts) < 2)
        return fail(error, "--fail-under %s: give KIND=PERCENT, as in lines=80", text);
    g_strdelimit(parts[0], "-", '_');
    while (check->kind < KIND_COUNT && !g_str_equal(parts[0], coverage_kinds[check->kind].name))
        check->kind++;
    if (check->kind == KIND_COUNT)
        return fail(error, "--fail-under %s: there is no such kind\nThe kinds are %s.", text,
                    strchr(kind_names, ' ') + 1);
    check->percent = g_ascii_strtod(parts[1], NULL);
    if (!g_regex_match_simple("^(\\d+\\.?\\d*|\\.\\d+)(e-\\d+)?%?$", parts[1], G_REGEX_RAW, 0) || check->percent > 100)
        return fail(error, "--fail-under %s: the percentage must be a number from 0 to 100", text);
    return true;
}

static bool read_checks(GArray *checks, GError **error)
{
    g_autofree char *joined = thresholds ? g_strjoinv(",", thresholds) : NULL;
    g_auto(GStrv) texts = joined ? g_strsplit(*joined ? joined : "\"\"", ",", -1) : NULL;
    for (char **text = texts; text && *text; text++) {
        Threshold check = {0};
        if (!read_check(*text, &check, error))
            return false;
        g_array_append_val(checks, check);
    }
    return true;
}

static bool has_run(const Project *project)
{
    for (guint i = 0; i < project->functions->len; i++)
        if (profiled_has_run(project->functions->pdata[i]))
            return true;
    return false;
}

/* Returns why the check fails, or null. */
static char *failure_of(const Threshold *check, const CoverageInput *input, const Totals *totals)
{
    const double percent = totals_percent(totals, check->kind);
    if (!has_run(input->loaded.project))
        return g_strdup("nothing has run");
    if (input->diff_problem)
        return g_strdup(input->diff_problem);
    if (kind_needs_paths(check->kind) && totals->without_paths)
        return g_strdup("an edge profile holds no paths");
    if (isnan(percent))
        return allow_empty
                   ? NULL
                   : g_strconcat("there is nothing to measure",
                                 input->changes ? "\n--allow-empty passes a diff that has nothing of a kind." : "",
                                 NULL);
    return percent + slack < check->percent ? g_strdup_printf("it is %g%%", floor(percent * 1000) / 1000) : NULL;
}

static bool choose_view(CoverView *view, GError **error)
{
    unsigned by_function = false;
    if (!choice_option("--by", by, (const char *const[]){"file", "function"}, 2, &by_function, error))
        return false;
    if ((by != NULL) + (complete != 0) + (path_wanted != NULL) > 1 || (path_wanted && thresholds))
        return fail(error,
                    "--by, --complete and --path are different views: choose one\n--path takes no --fail-under.");
    *view = by                            ? by_function ? COVER_BY_FUNCTION : COVER_BY_FILE
            : complete                    ? COVER_COMPLETING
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

static void tell_coverage(Invocation *invocation, const CoverageInput *input, CoverView view, GArray *checks)
{
    const guint most = length_asked(view == COVER_OVERVIEW ? USUAL_LENGTH : LONGER_LENGTH);
    const bool lists_paths = invocation->json || view == COVER_OVERVIEW || view == COVER_DETAIL;
    const guint explained = invocation->json ? G_MAXUINT : most;
    progress_begin("measuring coverage");
    g_autoptr(Coverage) coverage =
        coverage_new(input->loaded.functions, input->scope,
                     (CoverageDetail){lists_paths ? most : 0, complete ? explained : 0, use_verdicts});
    progress_end();

    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < checks->len; i++) {
        Threshold *check = &g_array_index(checks, Threshold, i);
        g_autofree char *failure = failure_of(check, input, &coverage->totals);
        check->passed = !failure;
        if (failure)
            g_ptr_array_add(failures, g_strdup_printf("--fail-under %s=%g fails: %s", coverage_kinds[check->kind].name,
                                                      check->percent, failure));
    }
    if (invocation->json)
        cover_write_json(stdout, coverage, checks);
    else
        cover_print(&invocation->console, input->loaded.project, coverage, view, most);
    for (guint i = 0; i < failures->len; i++)
        check_failed(invocation, failures->pdata[i]);
}

static bool cover(Invocation *invocation, GError **error)
{
    g_autoptr(GArray) checks = g_array_new(false, false, sizeof(Threshold));
    CoverView view = COVER_OVERVIEW;
    g_auto(CoverageInput) input = {0};
    if (!read_checks(checks, error) || !selection_take_path(&path_wanted, error) || !choose_view(&view, error))
        return false;
    invocation->needs |= path_wanted || complete ? HOLDS_PATHS : 0;
    if (!coverage_input_load(&input, invocation, 0, error))
        return false;
    if (allow_empty && !input.changes)
        return fail(error, "--allow-empty needs --diff");
    if (path_wanted)
        return tell_witnesses(invocation, &input, error);
    tell_coverage(invocation, &input, view, checks);
    return true;
}

const Command cover_command = {
    .name = "cover",
    .operands = "[DATA...]",
    .summary = "What have the tests not done?",
    .details = "The figure for paths is the mean of the functions' own.\n"
               "A function with more than 64 paths is asked only for a basis of them.\n\n"
               "Examples:\n  footpath cover --exclude tests --objects build --fail-under lines=90,paths=60\n"
               "  footpath cover --function parse_string\n"
               "  git diff origin/main... | footpath cover --diff - --fail-under branches=100 --allow-empty\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"fail-under", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &thresholds, threshold_help, "KIND=PERCENT"},
            {"allow-empty", 0, 0, G_OPTION_ARG_NONE, &allow_empty,
             "Pass a threshold if --diff leaves nothing of its kind", NULL},
            {"use-verdicts", 0, 0, G_OPTION_ARG_NONE, &use_verdicts,
             "Let paths that solve has proved impossible raise the figure for paths", NULL},
            {"by", 0, 0, G_OPTION_ARG_FILENAME, &by, "List every file, or every function", "file|function"},
            {"complete", 0, 0, G_OPTION_ARG_NONE, &complete, "List a few paths that would complete branch coverage",
             NULL},
            {"path", 0, 0, G_OPTION_ARG_FILENAME, &path_wanted, "List the runs that took this path of the --function",
             "ID"},
            {0},
        },
    .shared_options = {length_options, selection_options, coverage_options, run_options, remap_options},
    .needs = HOLDS_EDGES,
    .run = cover,
};
