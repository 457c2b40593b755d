#include "render/json/tests.h"
#include "analysis/selection/minimal.h"
#include "cli/input/diff_impact.h"
#include "cli/input/load.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/warnings.h"
#include "cli/values.h"
#include "render/test_words.h"
#include "render/text/tests.h"
#include "render/words.h"

enum { USUAL_LENGTH = 20 };

static char *place, *diff_name, *filter_name;
static gboolean wants_minimal;

static const char *recorded_file_named(const TestSet *set, const char *name, GError **error)
{
    g_autofree char *resolved = file_resolve(name);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(set->files), (GCompareFunc)strcmp);
    const char *found = NULL, *other = NULL;
    for (const GList *link = paths; link; link = link->next) {
        if (g_str_equal(link->data, resolved))
            return link->data;
        if (files_share_name(link->data, name) && file_matches(name, link->data))
            *(found ? &other : &found) = link->data;
    }
    if (other)
        fail(error, "%s could be %s or %s", name, file_for_display(found), file_for_display(other));
    else if (!found)
        fail(error, "no test ran a program that was built from %s", name);
    return other ? NULL : found;
}

static char *choose_at(TestChoice *choice, GError **error)
{
    uint32_t line = 0;
    g_autofree char *name = file_and_line(place, &line);
    if (!name)
        fail(error, "--at takes FILE:LINE, not %s", place);
    const char *file = name ? recorded_file_named(choice->set, name, error) : NULL;
    g_autofree char *text = file ? place_text((Position){file, line, 0}) : NULL;
    if (file && !choose_tests_at(choice, file, line))
        fail(error, "%s has no code that was compiled with probes", text);
    return *error ? NULL : g_strconcat("reach ", text, NULL);
}

static char *choose_minimal(TestChoice *choice, const GPtrArray *functions)
{
    g_autoptr(GHashTable) names =
        selection_names_functions() ? g_hash_table_new(function_hash_name, functions_share_name) : NULL;
    for (guint i = 0; names && i < functions->len; i++)
        g_hash_table_add(names, (void *)((const FunctionProfile *)functions->pdata[i])->function);
    choose_minimal_tests(choice, selection_files(), names);
    return g_strconcat("keep every line and branch that is covered",
                       selection_is_narrowed() ? "" : ", the tests' own too; --include narrows that", NULL);
}

static bool print_filter(const TestChoice *choice, GError **error)
{
    enum { FIRST = RUNNER_GOOGLETEST };
    unsigned index = 0;
    if (!choice_option("--filter", filter_name, runner_names + FIRST, RUNNER_SUITE - FIRST, &index, error))
        return false;
    if (!runner_has_filter(choice->set, (Runner)(FIRST + index)))
        return fail(error, "the data has no tests of %s", filter_name);
    g_autoptr(GPtrArray) filters = filter_arguments(choice, (Runner)(FIRST + index));
    for (guint i = 0; i < filters->len; i++)
        puts(filters->pdata[i]);
    return true;
}

static bool choose_tests(Invocation *invocation, GError **error)
{
    if (!!place + !!diff_name + wants_minimal != 1)
        return fail(error, "give one of --at FILE:LINE, --diff FILE and --minimal");
    g_auto(LoadedProfile) loaded = {0};
    if (!profile_load(&loaded, invocation, (LoadPlan){.match = BY_ANY_FILE}, error))
        return false;
    if (project_holds(loaded.project, HOLDS_ESTIMATES) ||
        loaded.profile->losses & (LOSS_NO_ROOM | LOSS_TRACE_CUT | LOSS_BRANCHES))
        return fail(error, "the data lacks some of what ran, so it cannot say which tests are safe to leave out\n"
                           "Record a build of the default mode or the edges mode, with footpath run --fresh.");
    g_autoptr(TestSet) set = test_set_new(loaded.profile);
    if (!test_set_leaf_count(set))
        return fail(error, "the data has no tests\nRecord them with footpath run --each-test -- COMMAND.");
    if (!diff_name)
        warn_of_edits(loaded.profile, loaded.functions);
    g_auto(TestChoice) choice = test_choice_of_none(set);
    g_auto(Impact) impact = impact_on(&choice);
    g_autofree char *claim = place                                        ? choose_at(&choice, error)
                             : wants_minimal                              ? choose_minimal(&choice, loaded.functions)
                             : impact_add_diff(&impact, diff_name, error) ? g_strdup("can be affected")
                                                                          : NULL;
    if (!claim || filter_name)
        return claim && print_filter(&choice, error);
    if (invocation->json)
        json_write_line(stdout, json_test_choice(&choice, diff_name ? impact.reasons : NULL));
    else
        tests_print(&invocation->console, &choice, claim, diff_name ? impact.reasons : NULL,
                    length_asked(USUAL_LENGTH));
    return true;
}

const Command tests_command = {
    .name = "tests",
    .operands = "[DATA...]",
    .summary = "Which tests reach a line, can be affected by a change, or keep the coverage?",
    .details =
        "It needs the runs of footpath run --each-test, or labelled ones. A diff must start from the source that\n"
        "was recorded. After a change that it cannot place, it chooses all tests that might be affected.\n\n"
        "Examples:\n  footpath run --each-test -- ctest --test-dir build\n  footpath tests --at src/parser.c:120\n"
        "  git diff | footpath tests --diff - --filter ctest | xargs -r ctest --test-dir build\n"
        "  footpath tests --minimal --include src\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"at", 0, 0, G_OPTION_ARG_FILENAME, &place, "The tests that run this line", "FILE:LINE"},
            {"diff", 0, 0, G_OPTION_ARG_FILENAME, &diff_name,
             "Those that a unified diff can affect; - is standard input", "FILE"},
            {"minimal", 0, 0, G_OPTION_ARG_NONE, &wants_minimal, "A small set with the same line and branch coverage",
             NULL},
            {"filter", 0, 0, G_OPTION_ARG_FILENAME, &filter_name, "Print only the runner's arguments, for xargs",
             "gtest|catch2|ctest|meson|automake"},
            {0},
        },
    .shared_options = {length_options, selection_options, remap_options},
    .needs = HOLDS_EDGES,
    .run = choose_tests,
};
