#include "render/text/verdicts.h"

#include "render/words.h"

enum { WIDEST_CONDITION = 72, MOST_INPUTS = 12 };

char *input_text(const Input *input)
{
    const char *quote = input->kind == INPUT_STRING ? "\"" : "";
    g_autofree char *text = g_strconcat(input->name, " = ", quote, input->value, quote, NULL);
    return printable(text);
}

static void print_inputs(const Console *console, const GArray *inputs)
{
    fputs(inputs->len ? "      feasible with " : "      feasible with any input", console->stream);
    for (guint i = 0; i < MIN(inputs->len, MOST_INPUTS); i++) {
        g_autofree char *text = input_text(&g_array_index(inputs, Input, i));
        fprintf(console->stream, "%s%s%s%s", i ? ", " : "", console->strong, text, console->plain);
    }
    fputs(inputs->len > MOST_INPUTS ? ", …\n" : "\n", console->stream);
}

static void print_conflict(const Console *console, const Function *function, const SolverResult *solved)
{
    g_autoptr(GArray) choices = solver_result_conflict(solved, function);
    fprintf(console->stream, "      %simpossible%s: %s\n", console->bad, console->plain,
            choices->len > 1 ? "from its start, these cannot all hold"
            : choices->len   ? "from its start, this cannot hold"
                             : "its start is never reached");
    for (guint i = 0; i < choices->len; i++) {
        const Choice choice = g_array_index(choices, Choice, i);
        g_autofree char *text = printable_within(choice.decision->text, WIDEST_CONDITION),
                        *outcome = outcome_text(choice.outcome);
        g_autofree char *line = line_text(function, choice.decision->at);
        fprintf(console->stream, "        `%s` %s %s(%s)%s\n", text, outcome, console->faint, line, console->plain);
    }
}

void print_path_verdict(const Console *console, const Function *function, const PathVerdict *path_verdict)
{
    g_autofree char *reason = printable(path_verdict->solved ? path_verdict->solved->reason : "");
    if (!path_verdict->solved)
        fputs("      feasible: it has run\n", console->stream);
    else if (path_verdict->verdict == VERDICT_FEASIBLE)
        print_inputs(console, path_verdict->solved->inputs);
    else if (path_verdict->verdict == VERDICT_INFEASIBLE)
        print_conflict(console, function, path_verdict->solved);
    if (*reason)
        fprintf(console->stream, "      %s: %s\n", path_verdict->verdict == VERDICT_UNKNOWN ? "unknown" : "no test",
                reason);
}

void print_dead_outcomes(const Console *console, const GArray *dead, guint most)
{
    if (dead->len)
        fprintf(console->stream, "\n%sLikely bugs, or needless tests%s\n", console->strong, console->plain);
    for (guint i = 0; i < MIN(dead->len, most); i++) {
        const DeadOutcome *one = &g_array_index(dead, DeadOutcome, i);
        g_autofree char *place = place_text(one->decision->at),
                        *text = printable_within(one->decision->text, WIDEST_CONDITION);
        g_autofree char *outcome = outcome_text(one->never);
        const bool never_true = g_str_equal(outcome, "true"), is_truth = never_true || g_str_equal(outcome, "false");
        fprintf(console->stream, "  %s%s%s  `%s` is %s %s\n", console->accent, place, console->plain, text,
                is_truth ? "always" : "never",
                !is_truth    ? outcome
                : never_true ? "false"
                             : "true");
    }
    print_rest(console, dead->len, most, "--all");
}
