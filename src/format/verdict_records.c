#include "format/verdict_records.h"

#include "format/archive.h"
#include "format/container.h"
#include "model/intern.h"

GVariant *finding_encode(const Finding *finding)
{
    GVariantBuilder inputs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayuay)"));
    for (guint i = 0; i < finding->inputs->len; i++) {
        const Input *input = &g_array_index(finding->inputs, Input, i);
        g_variant_builder_add(&inputs, "(^ayu^ay)", input->name, input->kind, input->value);
    }
    return g_variant_new("(tu^ay^ay@aua(ayuay))", finding->path, finding->verdict, finding->reason, finding->test,
                         variant_of_records("u", finding->conflict->data, finding->conflict->len, sizeof(EdgeId)),
                         &inputs);
}

Finding *finding_decode(GVariant *value)
{
    PathId path = 0;
    uint32_t kind = 0;
    const char *reason = NULL, *test = NULL, *name = NULL, *text = NULL;
    g_autoptr(GVariantIter) inputs = NULL;
    g_variant_get(value, "(tu^&ay^&ayaua(ayuay))", &path, &kind, &reason, &test, NULL, &inputs);
    Finding *finding = finding_new(path, kind < VERDICT_COUNT ? (Verdict)kind : VERDICT_UNKNOWN, reason);
    finding->test = intern(test);
    append_records(finding->conflict, value, 4);
    while (g_variant_iter_next(inputs, "(^&ayu^&ay)", &name, &kind, &text)) {
        const Input input = {intern(name), kind < INPUT_KIND_COUNT ? (InputKind)kind : INPUT_OTHER, intern(text)};
        g_array_append_val(finding->inputs, input);
    }
    return finding;
}

GVariant *verdicts_encode(const Verdicts *verdicts)
{
    GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" FINDING_TYPE));
    g_autoptr(GPtrArray) findings = verdicts_list(verdicts);
    for (guint i = 0; i < findings->len; i++)
        g_variant_builder_add_value(&all, finding_encode(findings->pdata[i]));
    return g_variant_new(VERDICTS_TYPE, verdicts->context, verdicts->function, verdicts->solver, verdicts->effort,
                         &all);
}

Verdicts *verdicts_decode(GVariant *value)
{
    Verdicts *verdicts = verdicts_new(0, 0);
    g_autoptr(GVariantIter) findings = NULL;
    g_variant_get(value, VERDICTS_TYPE, &verdicts->context, &verdicts->function, &verdicts->solver, &verdicts->effort,
                  &findings);
    for (GVariant *finding = NULL; g_variant_iter_loop(findings, "@" FINDING_TYPE, &finding);)
        verdicts_add(verdicts, finding_decode(finding));
    return verdicts;
}

bool verdicts_save(const char *folder, Verdicts *verdicts, GError **error)
{
    uint64_t id = verdicts_id(verdicts->context, verdicts->function);
    g_autofree char *path = id_path(folder, VERDICTS_FOLDER, id), *subfolder = g_path_get_dirname(path);
    g_autoptr(Profile) holder = profile_new();
    profile_add_verdicts(holder, verdicts);
    g_autoptr(GBytes) file = archive_encode(holder, NULL);
    g_ptr_array_unref(take_values(holder->verdicts));
    g_mkdir_with_parents(subfolder, 0777);
    return file_write(path, file, error);
}
