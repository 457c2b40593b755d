#include "render/json/speculate.h"
#include "analysis/speculation/forecast.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/load.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/speculations.h"
#include "cli/output.h"
#include "cli/values.h"
#include "format/container.h"
#include "format/rules_file.h"
#include "render/text/speculate.h"

enum { USUAL_LENGTH = 10, USUAL_LIST = 30, MOST_CORES = 4096 };

static char *threshold, *spawn_cost, *commit_cost, *squash_cost, *cores, *megabytes, *model, *output;

static bool read_machine(SpeculativeMachine *machine, GError **error)
{
    *machine = papers_machine;
    return size_option("--threshold", threshold, 0, G_MAXINT, &machine->threshold, error) &&
           size_option("--spawn-cost", spawn_cost, 0, G_MAXINT / 4, &machine->spawn, error) &&
           size_option("--commit-cost", commit_cost, 0, G_MAXINT / 4, &machine->commit, error) &&
           size_option("--squash-cost", squash_cost, 0, G_MAXINT / 4, &machine->squash, error) &&
           size_option("--cores", cores, 1, MOST_CORES, &machine->cores, error) &&
           size_option("--memory", megabytes, 1, G_MAXINT, &machine->megabytes, error);
}

static Rules *read_rules(GError **error)
{
    if (!model)
        return rules_default();
    g_autoptr(GError) problem = NULL;
    g_autoptr(GBytes) file = file_read(model, &problem);
    Rules *rules = file ? rules_file_decode(file, &problem) : NULL;
    if (!rules)
        fail(error, "%s: %s\nfootpath speculate train -o FILE writes a model.", model, problem->message);
    return rules;
}

static bool simulate(Invocation *invocation, SpeculativeMachine machine, const Rules *rules, GError **error)
{
    if (invocation->operand_count > 1)
        return fail(error, "speculate takes one DATA, or else train, predict or patterns");
    g_autoptr(Traces) traces = traces_open(invocation, 0, error);
    g_autoptr(GHashTable) chosen = NULL;
    if (!traces || !selection_set(traces->profile, BY_FUNCTIONS_AND_FILES, &chosen, error))
        return false;
    g_autoptr(Speculation) speculation = speculation_of(traces, machine, rules);
    speculation_keep(speculation, chosen);
    traces_tell_gaps(traces, invocation);
    if (invocation->json)
        json_write_line(stdout, json_speculation(speculation, length_asked(G_MAXUINT)));
    else
        speculation_print(&invocation->console, speculation, length_asked(USUAL_LENGTH));
    return true;
}

static bool write_model(const Rules *rules, GError **error)
{
    g_autoptr(GBytes) file = rules_file_encode(rules);
    return !output || output_write(output, file, error);
}

static bool train(Invocation *invocation, SpeculativeMachine machine, const Rules *rules, GError **error)
{
    if (invocation->operand_count < 3)
        return fail(error, "train needs the DATA of two programs or more, to test each with rules from the others\n"
                           "Run each with a FOOTPATH_DATA of its own.");
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)traces_free);
    g_auto(Training) training = training_new();
    for (guint i = 1; i < invocation->operand_count; i++) {
        Traces *traces = traces_open(invocation, i, error);
        if (!traces)
            return false;
        g_ptr_array_add(all, traces);
    }
    for (guint i = 0; i < all->len; i++) {
        g_autoptr(Speculation) speculation = speculation_of(all->pdata[i], machine, rules);
        traces_tell_gaps(all->pdata[i], invocation);
        training_add(&training, invocation->operands[i + 1], speculation);
    }
    if (!training_learn(&training, error) || !write_model(training.rules, error))
        return false;
    for (guint i = 0; i < all->len; i++) {
        TrainingProgram *program = &g_array_index(training.programs, TrainingProgram, i);
        program->speculation = speculation_of(all->pdata[i], machine, program->rules);
    }
    if (invocation->json)
        json_write_line(stdout, json_training(&training));
    else if (!output_is_standard(output))
        training_print(&invocation->console, &training, length_asked(USUAL_LIST));
    return true;
}

/* Lists the patterns if there are no rules. */
static bool read_program(Invocation *invocation, const Rules *rules, GError **error)
{
    if (invocation->operand_count != 2)
        return fail(error, "%s takes one PROGRAM", invocation->operands[0]);
    g_auto(LoadedProfile) loaded = {.profile = profile_new()};
    invocation->needs = 0;
    if (!profile_add_programs(loaded.profile, invocation, invocation->operands + 1, error) ||
        !profile_resolve(&loaded, invocation, (LoadPlan){0}, error))
        return false;
    g_autoptr(GArray) forecasts = rules ? forecasts_of(loaded.project, loaded.functions, rules) : NULL;
    const guint most = length_asked(invocation->json ? G_MAXUINT : USUAL_LIST);
    if (invocation->json)
        json_write_line(stdout, rules ? json_forecasts(forecasts, most) : json_patterns(loaded.functions, most));
    else if (rules)
        forecasts_print(&invocation->console, forecasts, most);
    else
        patterns_print(&invocation->console, loaded.functions, most);
    return true;
}

static bool speculate(Invocation *invocation, GError **error)
{
    const char *action = invocation->operand_count ? invocation->operands[0] : "";
    const bool is_static = IS_ONE_OF(action, "predict", "patterns"), trains = g_str_equal(action, "train");
    SpeculativeMachine machine;
    if (output && !trains)
        return fail(error, "-o is for speculate train");
    if (is_static && traces_are_narrowed())
        return fail(error, "%s reads a program, which has no threads or runs to choose", action);
    if (trains && selection_is_narrowed())
        return fail(error, "train learns from whole programs, so functions and files cannot be chosen");
    if (!output_check(invocation, "-o", output, error))
        return false;
    g_autoptr(GArray) rules = read_machine(&machine, error) ? read_rules(error) : NULL;
    if (!rules)
        return false;
    return is_static ? read_program(invocation, g_str_equal(action, "predict") ? rules : NULL, error)
                     : (trains ? train : simulate)(invocation, machine, rules, error);
}

const Command speculate_command = {
    .name = "speculate",
    .operands = "[DATA] | train DATA... | predict PROGRAM | patterns PROGRAM",
    .summary = "Which calls could run in parallel with what follows them?",
    .details =
        "DATA comes from a build with --footpath-mode=memory. A cycle is one instruction, before optimisation.\n"
        "train learns rules that predict squashes, from one DATA for each program. predict applies them to a\n"
        "program of any mode without running it, and patterns lists the features that they go by.\n"
        "The oracle spawns only what would not conflict, and so shows what there is to gain; intelligent goes by the\n"
        "rules. guides/speculate.md, in the manual, has the strategies and the patterns' letters.\n\n"
        "Examples:\n  footpath speculate\n  footpath speculate --cores 4 --threshold 100000 --spawn-cost 20000\n"
        "  footpath speculate train -o our.model a.data b.data c.data\n  footpath speculate predict --model "
        "our.model ./app\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold, "Spawn at calls of this many cycles or more (1000)",
             "N"},
            {"spawn-cost", 0, 0, G_OPTION_ARG_FILENAME, &spawn_cost, "The cycles that a spawn takes (0)", "N"},
            {"commit-cost", 0, 0, G_OPTION_ARG_FILENAME, &commit_cost, "And a commit (0)", "N"},
            {"squash-cost", 0, 0, G_OPTION_ARG_FILENAME, &squash_cost, "And a squash (500)", "N"},
            {"cores", 0, 0, G_OPTION_ARG_FILENAME, &cores, "How many there are (no limit)", "N"},
            {"memory", 0, 0, G_OPTION_ARG_FILENAME, &megabytes, "Memory for the simulation of a thread (8192)", "MB"},
            {"model", 0, 0, G_OPTION_ARG_FILENAME, &model, "The rules that predict squashes (footpath's own)", "FILE"},
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Where train writes its rules", "FILE"},
            {0},
        },
    .shared_options = {length_options, selection_options, trace_options, run_options, remap_options},
    .needs = HOLDS_MEMORY,
    .run = speculate,
};
