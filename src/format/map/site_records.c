#include "format/map/site_records.h"

#include "base/intern.h"
#include "format/container.h"
#include "model/map/memory_events.h"

#define SITE_TYPE "(uuuuu)"
#define SITES_TYPE "(a" SITE_TYPE "aay)"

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

void site_records_encode(const Unit *unit, GVariantDict *parts)
{
    g_autofree Patterns *patterns = g_new(Patterns, unit->functions->len);
    for (guint i = 0; i < unit->functions->len; i++)
        patterns[i] = ((const Function *)unit->functions->pdata[i])->patterns;
    if (mode_info(unit_mode(unit))->origin == MAPPED_WITH_PROBES)
        g_variant_dict_insert_value(parts, "patterns",
                                    variant_of_records("u", patterns, unit->functions->len, sizeof *patterns));
    if (unit->sites)
        g_variant_dict_insert_value(parts, "sites", put_sites(unit));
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
        const MemorySite site = {(SiteKind)record->kind, record->size,
                                 record->function ? unit->functions->pdata[record->function - 1] : NULL, record->line,
                                 intern(names[record->name])};
        g_array_append_val(unit->sites, site);
    }
    return true;
}

bool site_records_decode(GVariant *parts, Unit *unit)
{
    g_autoptr(GVariant) patterns = g_variant_lookup_value(parts, "patterns", G_VARIANT_TYPE("au"));
    g_autoptr(GVariant) sites = g_variant_lookup_value(parts, "sites", G_VARIANT_TYPE(SITES_TYPE));
    gsize count = 0;
    const Patterns *all = patterns ? g_variant_get_fixed_array(patterns, &count, sizeof *all) : NULL;
    if (patterns && count != unit->functions->len)
        return false;
    for (guint i = 0; i < count; i++)
        ((Function *)unit->functions->pdata[i])->patterns = all[i] % (1 << PATTERN_COUNT);
    return !sites || get_sites(sites, unit);
}
