#include "cli/input.h"
#include "cli/selection.h"
#include "render/accuracy.h"

enum { USUAL_LENGTH = 10 };

static gboolean wants_accuracy;

typedef struct {
    Profile *profile;
    Project *project;
    GPtrArray *subjects;
} Side;

static void side_clear(Side *side)
{
    g_clear_pointer(&side->subjects, g_ptr_array_unref);
    g_clear_pointer(&side->project, project_free);
    g_clear_pointer(&side->profile, profile_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static bool read_side(Side *side, Invocation *invocation, guint index, GError **error)
{
    Invocation alone = *invocation;
    alone.operand_count = index + 1;
    side->profile = input_read_runs(&alone, index, error);
    invocation->status = alone.status;
    side->project = side->profile ? input_project(side->profile) : NULL;
    if (side->project && input_needs_paths(side->project, invocation->operands[index], error))
        side->subjects = selection_of(side->project, error);
    return side->subjects;
}

static bool diff(Invocation *invocation, GError **error)
{
    g_auto(Side) first = {0}, second = {0};
    if (!wants_accuracy)
        return fail(error, "diff needs --accuracy");
    if (!read_side(&first, invocation, 0, error) || !read_side(&second, invocation, 1, error))
        return false;
    g_auto(Accuracy) accuracy = accuracy_of(first.subjects, second.subjects);
    if (!accuracy.matched)
        return fail(error, "no function that ran in %s is in %s", invocation->operands[0], invocation->operands[1]);
    if (invocation->json)
        accuracy_write_json(stdout, &accuracy);
    else
        accuracy_print(&invocation->page, &accuracy, invocation->operands, length_asked(USUAL_LENGTH));
    return true;
}

const Command diff_command = {
    .name = "diff",
    .operands = "DATA DATA",
    .summary = "What did this run do that the other did not, or do more?",
    .details = "Example:\n  footpath diff --accuracy exact.data targeted.data\n",
    .fewest_operands = 2,
    .most_operands = 2,
    .options =
        (const GOptionEntry[]){
            {"accuracy", 0, 0, G_OPTION_ARG_NONE, &wants_accuracy, "Say how much of the first profile the second has",
             NULL},
            {0},
        },
    .shared_options = {length_options, selection_options, input_options},
    .run = diff,
};
