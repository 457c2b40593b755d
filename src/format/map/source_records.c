#include "format/map/source_records.h"

#include "base/intern.h"
#include "format/container.h"
#include "format/map/planes.h"

#define TRAITS_TYPE "(uqq)" /* The first q is two bytes. */
#define OPERAND_TYPE "(uuuu)"

#define CONSTRAINT_TYPE "(uuuutt)"

typedef struct {
    uint32_t expansion;
    uint8_t is_implicit, has_guard;
    uint16_t is_template;
} Traits;

/* One for each decision. */
static void put_operands(const Unit *unit, GVariantDict *parts)
{
    g_autoptr(GArray) operands = g_array_new(false, false, sizeof(Operand));
    for (guint i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        if (!function->has_operands)
            return;
        for (uint32_t j = 0; j < function->decision_count; j++)
            g_array_append_val(operands, function->decisions[j].operand);
    }
    g_autofree void *planes = planes_of_records(operands->data, operands->len, sizeof(Operand), 0);
    g_variant_dict_insert_value(parts, "operands",
                                variant_of_records(OPERAND_TYPE, planes, operands->len, sizeof(Operand)));
}

static bool is_sound_operand(const Function *function, const Decision *decision)
{
    const Operand *operand = &decision->operand;
    bool is_sound = operand->expression <= function->decision_count && operand->number >= FIRST_OPERAND &&
                    decision->outcome_count == 2;
    for (int outcome = 0; outcome < 2; outcome++)
        is_sound &= operand->next[outcome] < FIRST_OPERAND || operand->next[outcome] > operand->number;
    return is_sound || !operand->expression;
}

static bool get_operands(GVariant *parts, const Unit *unit)
{
    g_auto(NamedRecords) stored = named_records(parts, "operands", OPERAND_TYPE, sizeof(Operand));
    if (!stored.value)
        return true;
    gsize count = stored.count, used = 0;
    g_autofree Operand *operands = records_of_planes(stored.all, count, sizeof(Operand), 0);
    for (guint i = 0; i < unit->functions->len; i++) {
        Function *function = unit->functions->pdata[i];
        function->has_operands = true;
        for (uint32_t j = 0; j < function->decision_count; j++) {
            if (used == count)
                return false;
            function->decisions[j].operand = operands[used++];
            if (!is_sound_operand(function, &function->decisions[j]))
                return false;
        }
    }
    return used == count;
}

/* Edges are numbered through the whole unit, and so rise. */
static void put_constraints(const Unit *unit, GVariantDict *parts)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Constraint));
    for (guint i = 0, first_edge = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        g_array_append_vals(all, function->constraints, function->constraint_count);
        for (guint j = all->len - function->constraint_count; j < all->len; j++)
            g_array_index(all, Constraint, j).edge += first_edge;
        first_edge += function->graph->edge_count;
    }
    g_autofree void *planes = planes_of_records(all->data, all->len, sizeof(Constraint), 1);
    if (all->len)
        g_variant_dict_insert_value(parts, "constraints",
                                    variant_of_records(CONSTRAINT_TYPE, planes, all->len, sizeof(Constraint)));
}

static bool get_constraints(GVariant *parts, const Unit *unit)
{
    g_auto(NamedRecords) stored = named_records(parts, "constraints", CONSTRAINT_TYPE, sizeof(Constraint));
    if (!stored.value)
        return true;
    gsize count = stored.count, used = 0;
    g_autofree Constraint *all = records_of_planes(stored.all, count, sizeof(Constraint), 1);
    for (gsize i = 0; i < count; i++)
        if (all[i].kind >= CONSTRAINT_KIND_COUNT || (i && all[i].edge < all[i - 1].edge))
            return false;
    for (guint i = 0, first_edge = 0; i < unit->functions->len && used < count; i++) {
        Function *function = unit->functions->pdata[i];
        const gsize first = used;
        for (; used < count && all[used].edge - first_edge < function->graph->edge_count; used++)
            all[used].edge -= first_edge;
        function->constraint_count = (uint32_t)(used - first);
        function->constraints = g_memdup2(all + first, (used - first) * sizeof *all);
        first_edge += function->graph->edge_count;
    }
    return used == count;
}

void source_records_encode(const Unit *unit, GVariantDict *parts)
{
    put_constraints(unit, parts);
    put_operands(unit, parts);
    if (unit->main_file)
        g_variant_dict_insert(parts, "main-file", "^ay", unit->main_file);

    if (unit->is_from_gcc)
        g_variant_dict_insert(parts, "gcc", "b", TRUE);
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
        traits[i] = (Traits){function->expansion, function->is_implicit, function->has_guard, function->is_template};
    }
    g_variant_dict_insert_value(parts, "traits",
                                variant_of_records(TRAITS_TYPE, traits, unit->functions->len, sizeof *traits));
}

bool source_records_decode(GVariant *parts, Unit *unit)
{
    const char *path = NULL, *alias = NULL;
    if (g_variant_lookup(parts, "main-file", "^&ay", &path))
        unit->main_file = intern(path);
    unit->is_from_gcc = g_variant_lookup(parts, "gcc", "b", NULL);
    g_variant_lookup(parts, "configuration", "t", &unit->configuration);

    g_autoptr(GVariant) aliases = g_variant_lookup_value(parts, "aliases", G_VARIANT_TYPE("a(ayay)"));
    for (gsize i = 0; aliases && i < g_variant_n_children(aliases); i++) {
        g_variant_get_child(aliases, i, "(^&ay^&ay)", &path, &alias);
        g_array_append_vals(unit->aliases, &(FileAlias){intern(path), intern(alias)}, 1);
    }

    g_auto(NamedRecords) stored = named_records(parts, "traits", TRAITS_TYPE, sizeof(Traits));
    const Traits *traits = stored.all;
    if (stored.value && stored.count != unit->functions->len)
        return false;
    for (gsize i = 0; i < stored.count; i++) {
        Function *function = unit->functions->pdata[i];
        function->expansion = traits[i].expansion;
        function->is_implicit = traits[i].is_implicit;
        function->has_guard = traits[i].has_guard;
        function->is_template = traits[i].is_template;
    }
    return get_operands(parts, unit) && get_constraints(parts, unit);
}
