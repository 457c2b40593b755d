#include "format/verdict_records.h"

#include "base/intern.h"
#include "format/container.h"

GVariant *solver_result_encode(const SolverResult *solved)
{
    GVariantBuilder inputs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayuay)"));
    for (guint i = 0; i < solved->inputs->len; i++) {
        const Input *input = &g_array_index(solved->inputs, Input, i);
        g_variant_builder_add(&inputs, "(^ayu^ay)", input->name, input->kind, input->value);
    }
    return g_variant_new("(tu^ay^ay@aua(ayuay))", solved->path, solved->verdict, solved->reason, solved->test,
                         variant_of_records("u", solved->conflict->data, solved->conflict->len, sizeof(EdgeId)),
                         &inputs);
}

SolverResult *solver_result_decode(GVariant *value)
{
    PathId path = 0;
    uint32_t kind = 0;
    const char *reason = NULL, *test = NULL, *name = NULL, *text = NULL;
    g_autoptr(GVariantIter) inputs = NULL;
    g_variant_get(value, "(tu^&ay^&ayaua(ayuay))", &path, &kind, &reason, &test, NULL, &inputs);
    SolverResult *solved = solver_result_new(path, kind < VERDICT_COUNT ? (Verdict)kind : VERDICT_UNKNOWN, reason);
    solved->test = intern(test);
    append_records(solved->conflict, value, 4);
    while (g_variant_iter_next(inputs, "(^&ayu^&ay)", &name, &kind, &text)) {
        const Input input = {intern(name), kind < INPUT_KIND_COUNT ? (InputKind)kind : INPUT_OTHER, intern(text)};
        g_array_append_val(solved->inputs, input);
    }
    return solved;
}

GVariant *verdicts_encode(const Verdicts *verdicts)
{
    GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" SOLVER_RESULT_TYPE));
    g_autoptr(GPtrArray) results = verdicts_list(verdicts);
    for (guint i = 0; i < results->len; i++)
        g_variant_builder_add_value(&all, solver_result_encode(results->pdata[i]));
    return g_variant_new(VERDICTS_TYPE, verdicts->context, verdicts->function, verdicts->solver, verdicts->effort,
                         &all);
}

Verdicts *verdicts_decode(GVariant *value)
{
    Verdicts *verdicts = verdicts_new(0, 0);
    g_autoptr(GVariantIter) results = NULL;
    g_variant_get(value, VERDICTS_TYPE, &verdicts->context, &verdicts->function, &verdicts->solver, &verdicts->effort,
                  &results);
    for (GVariant *solved = NULL; g_variant_iter_loop(results, "@" SOLVER_RESULT_TYPE, &solved);)
        verdicts_add(verdicts, solver_result_decode(solved));
    return verdicts;
}
