#include "format/map/site_records.h"

#include "base/intern.h"
#include "format/container.h"
#include "format/map/planes.h"
#include "model/map/memory_events.h"

#define SITE_TYPE "(uuuuu)"
#define SITES_TYPE "(a" SITE_TYPE "aay)"

#define IMPLICATION_TYPE "(yyquiu)"
#define EFFECT_TYPE "(uuqyy)"

typedef struct {
    uint32_t kind, size, function /* From 1. */, line, name;
} SiteRecord;

static GVariant *put_sites(const Unit *unit)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* Of functions, and of names. */
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree SiteRecord *records = g_new(SiteRecord, unit->sites->len);
    for (guint i = 0; i < unit->functions->len; i++)
        g_hash_table_insert(numbers, unit->functions->pdata[i], GUINT_TO_POINTER(i + 1));
    for (guint i = 0; i < unit->sites->len; i++) {
        const MemorySite *site = &g_array_index(unit->sites, MemorySite, i);
        if (!g_hash_table_contains(numbers, site->name)) {
            g_hash_table_insert(numbers, (void *)site->name, GUINT_TO_POINTER(names->len));
            g_ptr_array_add(names, (void *)site->name);
        }
        records[i] =
            (SiteRecord){site->kind, site->size, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, site->function)),
                         site->line, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, site->name))};
    }
    return g_variant_new("(@a" SITE_TYPE "@aay)",
                         variant_of_records(SITE_TYPE, records, unit->sites->len, sizeof *records),
                         g_variant_new_bytestring_array((const char *const *)names->pdata, names->len));
}

static GVariant *put_implications(const Unit *unit)
{
    g_autofree Implication *all = g_new(Implication, unit->sites->len);
    for (guint i = 0; i < unit->sites->len; i++)
        all[i] = g_array_index(unit->sites, MemorySite, i).implication;
    return variant_of_records(IMPLICATION_TYPE, all, unit->sites->len, sizeof *all);
}

/* Nodes are numbered through the whole unit. */
static void put_effects(const Unit *unit, GVariantDict *parts)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(MemoryEffect));
    bool are_known = false;
    for (guint i = 0, first_node = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        are_known |= function->has_effects;
        for (uint32_t j = 0; j < function->effect_count; j++) {
            MemoryEffect effect = function->effects[j];
            effect.node += first_node;
            g_array_append_val(all, effect);
        }
        first_node += function->graph->node_count;
    }
    g_autofree void *planes = planes_of_records(all->data, all->len, sizeof(MemoryEffect), 1);
    if (are_known)
        g_variant_dict_insert_value(parts, "effects",
                                    variant_of_records(EFFECT_TYPE, planes, all->len, sizeof(MemoryEffect)));
}

static bool get_effects(GVariant *parts, const Unit *unit)
{
    g_auto(NamedRecords) stored = named_records(parts, "effects", EFFECT_TYPE, sizeof(MemoryEffect));
    gsize count = stored.count, used = 0;
    g_autofree MemoryEffect *all = count ? records_of_planes(stored.all, count, sizeof(MemoryEffect), 1) : NULL;
    for (guint i = 0; i < unit->functions->len; i++)
        ((Function *)unit->functions->pdata[i])->has_effects = stored.value;
    for (guint i = 0, first_node = 0; i < unit->functions->len && used < count; i++) {
        Function *function = unit->functions->pdata[i];
        const gsize first = used;
        for (; used < count && all[used].node - first_node < function->graph->node_count; used++) {
            all[used].node -= first_node;
            if (all[used].kind >= EFFECT_KIND_COUNT)
                return false;
        }
        function->effect_count = (uint32_t)(used - first);
        function->effects = g_memdup2(all + first, (used - first) * sizeof *all);
        first_node += function->graph->node_count;
    }
    return used == count;
}

void site_records_encode(const Unit *unit, GVariantDict *parts)
{
    g_autofree Patterns *patterns = g_new(Patterns, unit->functions->len);
    for (guint i = 0; i < unit->functions->len; i++)
        patterns[i] = ((const Function *)unit->functions->pdata[i])->patterns;
    if (mode_info(unit_mode(unit))->origin == MAPPED_WITH_PROBES)
        g_variant_dict_insert_value(parts, "patterns",
                                    variant_of_records("u", patterns, unit->functions->len, sizeof *patterns));
    put_effects(unit, parts);
    if (!unit->sites)
        return;
    g_variant_dict_insert_value(parts, "sites", put_sites(unit));
    g_variant_dict_insert_value(parts, "implications", put_implications(unit));
}

static bool get_sites(GVariant *value, Unit *unit)
{
    g_autofree const char **names = NULL;
    g_variant_get(value, "(a" SITE_TYPE "^a&ay)", NULL, &names);
    const guint name_count = g_strv_length((char **)names);
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(SiteRecord));
    append_records(records, value, 0);
    unit->sites = g_array_sized_new(false, false, sizeof(MemorySite), records->len);
    for (guint i = 0; i < records->len; i++) {
        const SiteRecord *record = &g_array_index(records, SiteRecord, i);
        if (record->kind >= SITE_KIND_COUNT || record->function > unit->functions->len || record->name >= name_count ||
            (record->kind == SITE_ENTER && !record->function))
            return false;
        const MemorySite site = {(SiteKind)record->kind,
                                 record->size,
                                 record->function ? unit->functions->pdata[record->function - 1] : NULL,
                                 record->line,
                                 intern(names[record->name]),
                                 {0}};
        g_array_append_val(unit->sites, site);
    }
    return true;
}

static bool get_implications(GVariant *parts, const Unit *unit)
{
    g_auto(NamedRecords) stored = named_records(parts, "implications", IMPLICATION_TYPE, sizeof(Implication));
    const gsize count = stored.count;
    const Implication *all = stored.all;
    if (stored.value && count != unit->sites->len)
        return false;
    for (guint i = 0; i < count; i++) {
        if ((all[i].has_predecessor && !i) || (all[i].has_follower && i + 1 == count) || all[i].base > i)
            return false;
        g_array_index(unit->sites, MemorySite, i).implication = all[i];
    }
    return true;
}

bool site_records_decode(GVariant *parts, Unit *unit)
{
    g_auto(NamedRecords) patterns = named_records(parts, "patterns", "u", sizeof(Patterns));
    g_autoptr(GVariant) sites = g_variant_lookup_value(parts, "sites", G_VARIANT_TYPE(SITES_TYPE));
    if (patterns.value && patterns.count != unit->functions->len)
        return false;
    for (guint i = 0; i < patterns.count; i++)
        ((Function *)unit->functions->pdata[i])->patterns = ((const Patterns *)patterns.all)[i] % (1 << PATTERN_COUNT);
    return get_effects(parts, unit) && (!sites || (get_sites(sites, unit) && get_implications(parts, unit)));
}
