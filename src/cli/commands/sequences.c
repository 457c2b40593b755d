#include "render/json/sequences.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/traces.h"
#include "cli/values.h"
#include "render/text/sequences.h"

enum { USUAL_DECISIONS = 16, USUAL_LENGTH = 5 };

static char *decisions;

static bool find_sequences(Invocation *invocation, GError **error)
{
    unsigned length = USUAL_DECISIONS;
    if (!size_option("--length", decisions, 2, LONGEST_WINDOW, &length, error))
        return false;
    g_autoptr(Traces) traces = traces_open(invocation, 0, error);
    g_autoptr(GHashTable) chosen = NULL;
    if (!traces || !selection_set(traces->profile, BY_FUNCTIONS_AND_FILES, &chosen, error))
        return false;

    g_autoptr(Sequences) sequences = sequences_new(length, chosen);
    const TraceSink survey = sequences_survey(sequences);
    traces_read(traces, &survey, invocation, "looking for sequences");
    const TraceSink count = sequences_count(sequences, length_asked(USUAL_LENGTH));
    traces_read_again(traces, &count, "counting them");
    sequences_rank(sequences);

    if (invocation->json)
        sequences_write_json(stdout, sequences);
    else
        sequences_print(&invocation->console, sequences);
    if (chosen && !sequences->hottest->len)
        say("only the functions that were chosen were searched; footpath report shows whether they ran");
    return true;
}

const Command sequences_command = {
    .name = "sequences",
    .operands = "[DATA]",
    .summary = "Which longer paths are hot, across loop turns and calls?",
    .details = "Lists the commonest sequences of decisions in a trace from --footpath-mode=trace.\n"
               "A cycle is listed once, not once for each place at which it could begin.\n\n"
               "Examples:\n  footpath sequences\n  footpath sequences --length 40 --top 3\n",
    .most_operands = 1,
    .options =
        (const GOptionEntry[]){
            {"length", 0, 0, G_OPTION_ARG_FILENAME, &decisions, "Decisions in a sequence (16)", "N"},
            {0},
        },
    .shared_options = {length_options, selection_options, trace_options, run_options, remap_options},
    .needs = HOLDS_ORDER,
    .run = find_sequences,
};
