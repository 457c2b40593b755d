#include "format/map/source_records.h"

#include "base/intern.h"
#include "format/container.h"

#define TRAITS_TYPE "(uqq)"

typedef struct {
    uint32_t expansion;
    uint16_t is_implicit, is_template;
} Traits;

void source_records_encode(const Unit *unit, GVariantDict *parts)
{
    if (unit->main_file)
        g_variant_dict_insert(parts, "main-file", "^ay", unit->main_file);

    if (unit->configuration)
        g_variant_dict_insert(parts, "configuration", "t", unit->configuration);
    GVariantBuilder aliases = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));
    for (guint i = 0; i < unit->aliases->len; i++) {
        const FileAlias *link = &g_array_index(unit->aliases, FileAlias, i);
        g_variant_builder_add(&aliases, "(^ay^ay)", link->path, link->alias);
    }
    g_variant_dict_insert_value(parts, "aliases", g_variant_builder_end(&aliases));

    g_autofree Traits *traits = g_new(Traits, unit->functions->len);
    for (guint i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        traits[i] = (Traits){function->expansion, function->is_implicit, function->is_template};
    }
    g_variant_dict_insert_value(parts, "traits",
                                variant_of_records(TRAITS_TYPE, traits, unit->functions->len, sizeof *traits));
}

bool source_records_decode(GVariant *parts, Unit *unit)
{
    const char *path = NULL, *alias = NULL;
    if (g_variant_lookup(parts, "main-file", "^&ay", &path))
        unit->main_file = intern(path);
    g_variant_lookup(parts, "configuration", "t", &unit->configuration);

    g_autoptr(GVariant) aliases = g_variant_lookup_value(parts, "aliases", G_VARIANT_TYPE("a(ayay)"));
    for (gsize i = 0; aliases && i < g_variant_n_children(aliases); i++) {
        g_variant_get_child(aliases, i, "(^&ay^&ay)", &path, &alias);
        g_array_append_vals(unit->aliases, &(FileAlias){intern(path), intern(alias)}, 1);
    }

    g_autoptr(GVariant) stored = g_variant_lookup_value(parts, "traits", G_VARIANT_TYPE("a" TRAITS_TYPE));
    gsize count = 0;
    const Traits *traits = stored ? g_variant_get_fixed_array(stored, &count, sizeof *traits) : NULL;
    if (stored && count != unit->functions->len)
        return false;
    for (gsize i = 0; i < count; i++) {
        Function *function = unit->functions->pdata[i];
        function->expansion = traits[i].expansion;
        function->is_implicit = traits[i].is_implicit;
        function->is_template = traits[i].is_template;
    }
    return true;
}
