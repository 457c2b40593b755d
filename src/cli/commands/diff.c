#include "render/json/diff.h"
#include "cli/input/data.h"
#include "cli/input/needs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/sides.h"
#include "render/json/accuracy.h"
#include "render/text/accuracy.h"

enum { USUAL_LENGTH = 10 };

static char *weight;
static gboolean wants_accuracy, sets_exit_code;

static bool tell_accuracy(const Invocation *invocation, const Sides *sides, GError **error)
{
    g_auto(Accuracy) accuracy = accuracy_of(sides->sides[0].functions, sides->sides[1].functions);
    if (!accuracy.matched)
        return fail(error, "no function that ran in %s is in %s", sides->diff.names[0], sides->diff.names[1]);
    if (invocation->json)
        accuracy_write_json(stdout, &accuracy);
    else
        accuracy_print(&invocation->console, &accuracy, sides->diff.names, length_asked(USUAL_LENGTH));
    return true;
}

static bool diff(Invocation *invocation, GError **error)
{
    if (invocation->operand_count < 2 && !sides_have_labels())
        return fail(error, "diff needs two DATA, or two --label\nSee footpath diff --help.");
    if (wants_accuracy && (weight || sets_exit_code))
        return fail(error, "--accuracy takes neither --by nor --exit-code");
    const char *data[] = {input_name(invocation, 0), input_name(invocation, invocation->operand_count > 1)};
    g_auto(Sides) sides;
    if (!sides_read(&sides, invocation, data, weight, error))
        return false;
    if (wants_accuracy)
        return tell_accuracy(invocation, &sides, error);
    if (!sides_compare(&sides, weight != NULL, error))
        return false;
    if (invocation->json)
        diff_write_json(stdout, &sides.diff);
    else
        diff_print(&invocation->console, &sides.diff, length_asked(USUAL_LENGTH));
    if (sets_exit_code && comparison_differs(sides.comparison) && invocation->status == EXIT_DONE)
        invocation->status = EXIT_CHECK_FAILED;
    return true;
}

const Command diff_command = {
    .name = "diff",
    .operands = "[DATA [DATA]]",
    .summary = "What did this run do that the other did not, or do more?",
    .details =
        "For each path that only one side ran, it finds the shortest run of decisions that the other never made.\n"
        "Runs of one label and command line are repeats, and what differs between them is left out as noise.\n\n"
        "Examples:\n  footpath diff good.data bad.data\n  footpath diff --label before --label after --by work\n"
        "  footpath diff --accuracy exact.data targeted.data\n",
    .most_operands = 2,
    .options =
        (const GOptionEntry[]){
            {"by", 0, 0, G_OPTION_ARG_FILENAME, &weight, "Rank by how much more or less there is of this",
             WEIGHT_NAMES},
            {"exit-code", 0, 0, G_OPTION_ARG_NONE, &sets_exit_code, "Exit with 1 if there is a difference", NULL},
            {"accuracy", 0, 0, G_OPTION_ARG_NONE, &wants_accuracy, "Say how much of the first profile the second has",
             NULL},
            {0},
        },
    .shared_options = {side_options, side_run_options, length_options, selection_options, remap_options},
    .needs = HOLDS_PATHS,
    .run = diff,
};
