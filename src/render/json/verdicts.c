#include "render/json/verdicts.h"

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

Json *json_with_path_verdict(Json *path, const Function *function, const PathVerdict *path_verdict)
{
    const SolverResult *solved = path_verdict->solved;
    Json *inputs = json_object_new_object();
    for (guint i = 0; solved && i < solved->inputs->len; i++) {
        g_autofree char *name = g_utf8_make_valid(g_array_index(solved->inputs, Input, i).name, -1);
        json_object_object_add(inputs, name, json_input(&g_array_index(solved->inputs, Input, i)));
    }
    json_set(path, "verdict", json_text(verdict_names[path_verdict->verdict]));
    json_set(path, "inputs", inputs);
    if (solved && *solved->reason)
        json_set(path, "reason", json_text(solved->reason));
    g_autoptr(GArray) conflict =
        path_verdict->verdict == VERDICT_INFEASIBLE ? solver_result_conflict(solved, function) : NULL;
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
