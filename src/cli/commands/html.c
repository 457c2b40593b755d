#include "analysis/spectra/outcomes.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/coverage_input.h"
#include "cli/input/data.h"
#include "cli/input/needs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/sides.h"
#include "cli/input/source_lines.h"
#include "cli/input/speculations.h"
#include "cli/input/test_runs.h"
#include "cli/input/warnings.h"
#include "cli/output.h"
#include "format/rules_file.h"
#include "render/json/diff.h"
#include "render/json/locate.h"
#include "render/json/speculate.h"
#include "render/page/calls.h"
#include "render/page/page.h"

enum { MOST_SUSPECTS = 100 };

static char *title, *weight, *against;
static gboolean use_verdicts;

static char *name_of_programs(const Profile *profile)
{
    g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
    const Build *first = builds->len ? builds->pdata[0] : NULL;
    g_autofree char *here = g_get_current_dir();
    for (guint i = 1; first && i < builds->len; i++)
        first = ((const Build *)builds->pdata[i])->path == first->path ? first : NULL;
    return g_path_get_basename(first && *first->path ? first->path : here);
}

/* All that was said on standard error is about these figures, so it goes with them. */
static Json *json_notes(void)
{
    g_autoptr(GPtrArray) said = take_said();
    Json *notes = json_object_new_array();
    for (guint i = 0; i < said->len; i++)
        json_object_array_add(notes, json_text(said->pdata[i]));
    return notes;
}

static bool add_differences(Json *views, Sides *sides, Invocation *invocation, GError **error)
{
    if (!against && !sides_have_labels())
        return true;
    if (invocation->operand_count > 1)
        return fail(error, "--against and --label take one DATA\nfootpath merge makes one of several.");
    if (runs_wanted())
        return fail(error, "--against and --label take no --run\nfootpath merge --run makes DATA of some runs.");
    const char *data[] = {against ? against : input_name(invocation, 0), input_name(invocation, 0)};
    if (!sides_read(sides, invocation, data, weight, error) || !sides_compare(sides, weight != NULL, error))
        return false;
    json_set(views, "diff", json_diff_overview(&sides->diff, PAGE_FINDINGS, true));
    return true;
}

static bool has_failed_test(const Profile *profile)
{
    g_autoptr(GPtrArray) runs = profile_labelled_runs(profile);
    for (guint i = 0; i < runs->len; i++)
        if (run_has_failed(runs->pdata[i]))
            return true;
    return false;
}

static void add_suspects(Json *views, const CoverageInput *input)
{
    if (project_mode_without(input->loaded.project, HOLDS_PATHS) || !has_failed_test(input->loaded.profile))
        return;
    g_autoptr(Spectra) spectra = spectra_of_tests(input->loaded.project, input->loaded.functions, NULL);
    if (!spectra)
        return;
    g_auto(SuspectRanking) ranking = suspect_ranking_of(input->loaded.profile, input->loaded.functions, spectra,
                                                        FORMULA_OCHIAI, SUSPECT_LEVEL_PATHS, input->changes);
    json_set(views, "locate", json_suspect_ranking(&ranking, MOST_SUSPECTS, true));
}

static void add_speculation(Json *views, const Project *project, Invocation *invocation)
{
    g_autoptr(Traces) traces =
        project_holds(project, HOLDS_MEMORY) ? traces_open_holding(invocation, 0, HOLDS_MEMORY, NULL) : NULL;
    if (!traces)
        return;
    g_autoptr(GArray) rules = rules_default();
    g_autoptr(Speculation) speculation = speculation_of(traces, papers_machine, rules);
    traces_tell_gaps(traces, invocation);
    json_set(views, "speculation", json_speculation(speculation, MOST_SUSPECTS));
    say("the memory mode counts no paths, so on the page its code is shown as not having run");
}

static bool html(Invocation *invocation, GError **error)
{
    const char *output = output_file(invocation, error);
    if (!output)
        return false;
    g_auto(CoverageInput) input;
    Metric by = BY_WORK;
    if (!coverage_input_load(&input, invocation, 0, error) ||
        !input_choose_weight(input.loaded.project, weight, &by, error))
        return false;
    warn_of_missing_sources(input.loaded.profile, input.loaded.functions, "the page has");
    g_autoptr(Json) views = json_object_new_object();
    g_auto(Sides) sides = {0};
    if (!add_differences(views, &sides, invocation, error))
        return false;
    add_suspects(views, &input);
    add_speculation(views, input.loaded.project, invocation);
    json_set(views, "notes", json_notes());

    progress_begin("writing %s", output);
    g_autoptr(Coverage) coverage =
        coverage_new(input.loaded.functions, input.scope,
                     (CoverageDetail){.scores_by_verdicts = use_verdicts, .lists_functions = true});
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < coverage->functions->len; i++)
        g_ptr_array_add(shown, (void *)g_array_index(coverage->functions, FunctionCoverage, i).profiled);
    g_autoptr(HotPaths) hot = hot_paths_new(shown, by);
    g_autoptr(CallGraph) calls = call_graph_new(input.loaded.project, by);
    json_set(views, "flames", page_flames(input.loaded.project, input.loaded.functions, calls));
    g_autofree char *programs = name_of_programs(input.loaded.profile);
    g_autoptr(TestSet) test_set = test_set_new(input.loaded.profile);
    g_auto(TestIndex) tests = test_index_of(test_set);
    PageContent content = {title ? title : programs,
                           input.loaded.project,
                           input.scope,
                           coverage,
                           hot,
                           calls,
                           &tests,
                           source_as_built,
                           views,
                           .diff = sides.comparison ? &sides.diff : NULL};
    for (int side = 0; content.diff && side < 2; side++)
        content.side_profiles[side] = sides.sides[side].project->profile;
    g_autoptr(GBytes) page = page_of(&content);
    return output_finish(invocation, page, error);
}

const Command html_command = {
    .name = "html",
    .operands = "-o FILE [DATA...]",
    .summary = "Everything, as one page",
    .details = "The page needs no server, no network and no other file. It holds the source.\n\n"
               "Examples:\n  footpath html -o report.html\n"
               "  footpath html -o coverage.html --exclude tests --objects build --title 'Nightly tests'\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"title", 0, 0, G_OPTION_ARG_FILENAME, &title, "The page's title (the program's name)", "TEXT"},
            {"by", 0, 0, G_OPTION_ARG_FILENAME, &weight, "Weigh paths by this (time if the data has it, or else work)",
             WEIGHT_NAMES},
            {"against", 0, 0, G_OPTION_ARG_FILENAME, &against, "Also show what differs from this data, as diff does",
             "DATA"},
            {"use-verdicts", 0, 0, G_OPTION_ARG_NONE, &use_verdicts,
             "Let paths that solve has proved impossible raise the figure for paths", NULL},
            {0},
        },
    .shared_options = {output_options, side_options, selection_options, coverage_options, run_options, remap_options},
    .run = html,
};
