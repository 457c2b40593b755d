#include "render/json/calls.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/load.h"
#include "cli/input/needs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/warnings.h"
#include "render/text/calls.h"

enum { USUAL_LENGTH = 20, USUAL_ARCS = 12 };

static char *weight, *library;

/* A library function goes with the functions that call it, unless functions are named. */
static bool is_listed(const CallGraphNode *routine, GHashTable *chosen)
{
    if (library)
        return routine->frame.name && g_pattern_match_simple(library, routine->frame.name);
    if (routine->frame.profiled)
        return g_hash_table_contains(chosen, routine->frame.profiled);
    bool is_called = !selection_is_narrowed();
    for (guint i = 0; i < routine->callers->len && !selection_names_functions(); i++)
        is_called |=
            g_hash_table_contains(chosen, ((const CallArc *)routine->callers->pdata[i])->caller->frame.profiled);
    return is_called;
}

static GPtrArray *listed_routines(const CallGraph *graph, const GPtrArray *functions)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < functions->len; i++)
        g_hash_table_add(chosen, functions->pdata[i]);
    GPtrArray *listed = g_ptr_array_new();
    for (guint i = 0; i < graph->routines->len; i++)
        if (is_listed(graph->routines->pdata[i], chosen))
            g_ptr_array_add(listed, graph->routines->pdata[i]);
    return listed;
}

static bool calls(Invocation *invocation, GError **error)
{
    g_auto(LoadedProfile) loaded = {0};
    Metric by = BY_WORK;
    if (!profile_load(&loaded, invocation, (LoadPlan){.may_be_empty = true}, error) ||
        !input_choose_weight(loaded.project, weight, &by, error))
        return false;
    warn_of_edits(loaded.profile, loaded.functions);
    warn_of_set_aside(loaded.project);
    g_autoptr(CallGraph) graph = call_graph_new(loaded.project, by);
    g_autoptr(GPtrArray) listed = listed_routines(graph, loaded.functions);
    if (library && !listed->len)
        return fail(error, "no library function that matches %s was called or sampled", library);
    if (invocation->json)
        calls_write_json(stdout, graph, listed, length_asked(G_MAXUINT));
    else if (!listed->len)
        puts("None of those functions has run.");
    else if (library || selection_names_functions())
        calls_print_arcs(&invocation->console, graph, listed, length_asked(USUAL_LENGTH),
                         length_is_all() ? G_MAXUINT : USUAL_ARCS);
    else
        calls_print(&invocation->console, loaded.project, graph, listed, length_asked(USUAL_LENGTH));
    return true;
}

const Command calls_command = {
    .name = "calls",
    .operands = "[DATA...]",
    .summary = "Who calls whom, how often, and for how long?",
    .details =
        "Numbers of calls are exact. Times are from the samples of footpath run --time, if the data has any.\n"
        "A ? stands for calls that only samples tell of, such as those through a pointer.\n\n"
        "Examples:\n  footpath calls\n  footpath calls --function parse_value\n  footpath calls --library 'mem*'\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"by", 0, 0, G_OPTION_ARG_FILENAME, &weight, "Show the samples of this (time); work leaves them out",
             WEIGHT_NAMES},
            {"library", 0, 0, G_OPTION_ARG_FILENAME, &library, "Show the callers of these functions without probes",
             "GLOB"},
            {0},
        },
    .shared_options = {length_options, selection_options, run_options, remap_options},
    .needs = HOLDS_EDGES,
    .run = calls,
};
