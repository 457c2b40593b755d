#include "model/project/newest.h"

#include "model/project/history.h"

/* In the order in which units are taken. */
typedef enum {
    UP_TO_DATE,
    OTHER_CONFIGURATION, /* Its program has been rebuilt from the same text. */
    STALE,               /* One of its files has changed, and nothing has taken its place. */
    REPLACED,
    FRESHNESS_COUNT,
} Freshness;

uint64_t unit_source_hash(const Unit *unit, const char *path)
{
    for (guint i = 0; i < unit->files->len; i++)
        if (g_array_index(unit->files, SourceFile, i).path == path)
            return g_array_index(unit->files, SourceFile, i).hash;
    return 0;
}

static bool is_newest_text(const History *history, SourceFile source)
{
    const FileHistory *file = g_hash_table_lookup(history->files, source.path);
    return !file->is_deleted && file->hash == source.hash;
}

static bool has_newest_texts(const History *history, const Unit *unit)
{
    for (guint i = 0; i < unit->files->len; i++)
        if (!is_newest_text(history, g_array_index(unit->files, SourceFile, i)))
            return false;
    return true;
}

/* Only a text that could be read is known to be the same. */
static Freshness freshness_alone(const History *history, const DatedUnit *dated)
{
    const Unit *unit = dated->unit;
    const FileHistory *main_file = g_hash_table_lookup(history->files, unit->main_file);
    if (main_file && main_file->is_deleted)
        return REPLACED;
    if (!has_newest_texts(history, unit))
        return STALE;
    return dated->is_linked ? UP_TO_DATE : main_file && main_file->hash ? OTHER_CONFIGURATION : STALE;
}

/* If two units of the same text have the same recipe, a system header or the probes are all that can differ. */
static void *recipe_of(const Unit *unit)
{
    uint64_t recipe = unit->configuration ^ GPOINTER_TO_SIZE(unit->main_file);
    for (guint i = 0; i < unit->files->len; i++)
        recipe = source_hash(&recipe, sizeof recipe) + GPOINTER_TO_SIZE(g_array_index(unit->files, SourceFile, i).path);
    return GSIZE_TO_POINTER(recipe);
}

/* By the index of the history's units. For g_free. */
static Freshness *find_freshness(const History *history)
{
    const DatedUnit *units = (const DatedUnit *)history->units->data;
    Freshness *freshness = g_new0(Freshness, history->units->len);
    g_autoptr(GHashTable) compiled = g_hash_table_new(NULL, NULL), recipes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < history->units->len; i++) {
        freshness[i] = freshness_alone(history, &units[i]);
        if (freshness[i] < STALE && units[i].unit->configuration &&
            !g_hash_table_add(recipes, recipe_of(units[i].unit)) && !units[i].is_linked)
            freshness[i] = REPLACED;
        if (freshness[i] < STALE || units[i].is_linked)
            g_hash_table_add(compiled, (void *)units[i].unit->main_file);
    }
    for (guint i = 0; i < history->units->len; i++)
        if (freshness[i] == STALE && !units[i].is_linked && units[i].unit->main_file &&
            !g_hash_table_add(compiled, (void *)units[i].unit->main_file))
            freshness[i] = REPLACED;
    return freshness;
}

/* A function of a stale unit stands only if its own file is unchanged and nothing has taken its name. */
static void add_versions(GArray *versions, const History *history, const Unit *unit, Freshness freshness,
                         GHashTable *names)
{
    for (guint i = 0; i < unit->functions->len; i++) {
        Function *function = unit->functions->pdata[i];
        const char *path = function->at.file;
        const Version version = {function, unit,
                                 freshness < STALE ||
                                     (freshness == STALE && !g_hash_table_contains(names, function) &&
                                      is_newest_text(history, (SourceFile){path, unit_source_hash(unit, path)}))};
        if (version.current)
            g_hash_table_add(names, function);
        g_array_append_val(versions, version);
    }
}

GArray *newest_versions(const Profile *profile)
{
    g_auto(History) history = history_of(profile);
    g_autofree Freshness *freshness = find_freshness(&history);
    g_autoptr(GHashTable) names = g_hash_table_new(function_hash_name, functions_share_name);
    GArray *versions = g_array_new(false, false, sizeof(Version));
    for (Freshness own = 0; own < FRESHNESS_COUNT; own++) {
        for (guint i = 0; i < history.units->len; i++) {
            const Unit *unit = g_array_index(history.units, DatedUnit, i).unit;
            if (freshness[i] == own && !unit_is_outline(unit))
                add_versions(versions, &history, unit, own, names);
        }
    }
    return versions;
}

/* A header's outline depends on the macros of the unit that included it, so it stands only while such a one does. */
static void add_outlines(GHashTable *outlines, const Profile *profile, const Build *build, GHashTable *current_units)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    const uint64_t *ids = (const uint64_t *)build->units->data;
    for (guint i = 0; i < build->units->len; i++) {
        const Unit *unit = g_hash_table_lookup(current_units, &ids[i]);
        for (guint j = 0; unit && j < unit->files->len; j++)
            g_hash_table_add(files, (void *)g_array_index(unit->files, SourceFile, j).path);
    }
    for (guint i = 0; i < build->units->len; i++) {
        Unit *unit = g_hash_table_lookup(profile->units, &ids[i]);
        if (unit && unit_is_outline(unit) && g_hash_table_contains(files, unit_first_file(unit)))
            g_hash_table_add(outlines, unit);
    }
}

GPtrArray *newest_outlines(const Profile *profile)
{
    g_auto(History) history = history_of(profile);
    const DatedUnit *units = (const DatedUnit *)history.units->data;
    g_autofree Freshness *freshness = find_freshness(&history);
    g_autoptr(GHashTable) current_units = g_hash_table_new(g_int64_hash, g_int64_equal),
                          found = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < history.units->len; i++)
        if (freshness[i] != REPLACED && !unit_is_outline(units[i].unit))
            g_hash_table_insert(current_units, (void *)&units[i].unit->id, (void *)units[i].unit);
    g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
    for (guint i = 0; i < builds->len; i++)
        add_outlines(found, profile, builds->pdata[i], current_units);

    GPtrArray *outlines = g_ptr_array_new();
    for (guint i = 0; i < history.units->len; i++)
        if (g_hash_table_contains(found, units[i].unit) && has_newest_texts(&history, units[i].unit))
            g_ptr_array_add(outlines, (void *)units[i].unit);
    return outlines;
}
