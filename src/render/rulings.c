#include "render/rulings.h"

enum { WIDEST_CONDITION = 72, MOST_INPUTS = 12 };

char *input_text(const Input *input)
{
    const char *quote = input->kind == INPUT_STRING ? "\"" : "";
    g_autofree char *text = g_strconcat(input->name, " = ", quote, input->value, quote, NULL);
    return printable(text);
}

static void print_inputs(const Page *page, const GArray *inputs)
{
    fputs(inputs->len ? "      feasible with " : "      feasible with any input", page->stream);
    for (guint i = 0; i < MIN(inputs->len, MOST_INPUTS); i++) {
        g_autofree char *text = input_text(&g_array_index(inputs, Input, i));
        fprintf(page->stream, "%s%s%s%s", i ? ", " : "", page->strong, text, page->plain);
    }
    fputs(inputs->len > MOST_INPUTS ? ", …\n" : "\n", page->stream);
}

static void print_conflict(const Page *page, const Function *function, const Finding *finding)
{
    g_autoptr(GArray) choices = finding_conflict(finding, function);
    fprintf(page->stream, "      %simpossible%s: %s\n", page->bad, page->plain,
            choices->len > 1 ? "from its start, these cannot all hold"
            : choices->len   ? "from its start, this cannot hold"
                             : "its start is never reached");
    for (guint i = 0; i < choices->len; i++) {
        const Choice choice = g_array_index(choices, Choice, i);
        g_autofree char *text = printable_within(choice.decision->text, WIDEST_CONDITION),
                        *outcome = outcome_text(choice.outcome);
        g_autofree char *line = line_text(function, choice.decision->at);
        fprintf(page->stream, "        `%s` %s %s(%s)%s\n", text, outcome, page->faint, line, page->plain);
    }
}

void print_ruling(const Page *page, const Function *function, const Ruling *ruling)
{
    g_autofree char *reason = printable(ruling->finding ? ruling->finding->reason : "");
    if (!ruling->finding)
        fputs("      feasible: it has run\n", page->stream);
    else if (ruling->verdict == VERDICT_FEASIBLE)
        print_inputs(page, ruling->finding->inputs);
    else if (ruling->verdict == VERDICT_INFEASIBLE)
        print_conflict(page, function, ruling->finding);
    if (*reason)
        fprintf(page->stream, "      %s: %s\n", ruling->verdict == VERDICT_UNKNOWN ? "unknown" : "no test", reason);
}

void print_dead_outcomes(const Page *page, const GArray *dead, guint most)
{
    if (dead->len)
        fprintf(page->stream, "\n%sLikely bugs, or needless tests%s\n", page->strong, page->plain);
    for (guint i = 0; i < MIN(dead->len, most); i++) {
        const DeadOutcome *one = &g_array_index(dead, DeadOutcome, i);
        g_autofree char *place = place_text(one->decision->at),
                        *text = printable_within(one->decision->text, WIDEST_CONDITION);
        g_autofree char *outcome = outcome_text(one->never);
        const bool never_true = g_str_equal(outcome, "true"), is_truth = never_true || g_str_equal(outcome, "false");
        fprintf(page->stream, "  %s%s%s  `%s` is %s %s\n", page->accent, place, page->plain, text,
                is_truth ? "always" : "never",
                !is_truth    ? outcome
                : never_true ? "false"
                             : "true");
    }
    print_rest(page, dead->len, most, "--all");
}

static Json *json_input(const Input *input)
{
    if (input->kind == INPUT_NULL)
        return NULL;
    if (input->kind != INPUT_NUMBER)
        return json_text(input->value);
    if (strpbrk(input->value, ".e"))
        return json_object_new_double(g_ascii_strtod(input->value, NULL));
    return *input->value == '-' ? json_object_new_int64(g_ascii_strtoll(input->value, NULL, 10))
                                : json_object_new_uint64(g_ascii_strtoull(input->value, NULL, 10));
}

Json *json_with_ruling(Json *path, const Function *function, const Ruling *ruling)
{
    const Finding *finding = ruling->finding;
    Json *inputs = json_object_new_object();
    for (guint i = 0; finding && i < finding->inputs->len; i++) {
        g_autofree char *name = g_utf8_make_valid(g_array_index(finding->inputs, Input, i).name, -1);
        json_object_object_add(inputs, name, json_input(&g_array_index(finding->inputs, Input, i)));
    }
    json_set(path, "verdict", json_text(verdict_names[ruling->verdict]));
    json_set(path, "inputs", inputs);
    if (finding && *finding->reason)
        json_set(path, "reason", json_text(finding->reason));
    g_autoptr(GArray) conflict = ruling->verdict == VERDICT_INFEASIBLE ? finding_conflict(finding, function) : NULL;
    if (conflict)
        json_set(path, "conflict", json_choices(function, conflict));
    return path;
}

Json *json_dead_outcomes(const Function *function, const GArray *dead)
{
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(Choice));
    for (guint i = 0; i < dead->len; i++)
        g_array_append_vals(
            choices, &(Choice){g_array_index(dead, DeadOutcome, i).decision, g_array_index(dead, DeadOutcome, i).never},
            1);
    return json_choices(function, choices);
}
