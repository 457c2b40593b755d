#include "model/trace/atlas.h"

Atlas *atlas_new(unsigned wanted)
{
    Atlas *atlas = g_new(Atlas, 1);
    *atlas = (Atlas){
        .wanted = wanted,
        .regions = g_array_set_size(g_array_new(false, true, sizeof(Region)), 1),
        .events = g_hash_table_new_full(event_hash, events_equal, g_free, NULL),
        .owned_routes = g_ptr_array_new_with_free_func((GDestroyNotify)route_free),
        .owned_names = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .owned_stretches = g_ptr_array_new_with_free_func(g_free),
    };
    return atlas;
}

void atlas_free(Atlas *atlas)
{
    g_array_unref(atlas->regions);
    g_hash_table_unref(atlas->events);
    g_ptr_array_unref(atlas->owned_routes);
    g_ptr_array_unref(atlas->owned_names);
    g_ptr_array_unref(atlas->owned_stretches);
    PairTable *tables[] = {&atlas->region_numbers, &atlas->program_names, &atlas->routes, &atlas->functions,
                           &atlas->stretches};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        pair_table_clear(tables[i]);
    g_free(atlas);
}

static const Route *route_of(Atlas *atlas, const Unit *unit)
{
    uint64_t *known = pair_table_at(&atlas->routes, (uintptr_t)unit, 0);
    Route *route = *known ? NULL : route_verified(unit);
    if (route) {
        g_ptr_array_add(atlas->owned_routes, route);
        *known = atlas->owned_routes->len;
    }
    return *known ? atlas->owned_routes->pdata[*known - 1] : NULL;
}

static GHashTable *names_of(Atlas *atlas, const GPtrArray *units, uint64_t program)
{
    uint64_t *known = pair_table_at(&atlas->program_names, program | 1, program);
    if (*known)
        return atlas->owned_names->pdata[*known - 1];
    GHashTable *names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        for (guint j = 0; unit->trace && j < unit->functions->len; j++)
            if (!((const Function *)unit->functions->pdata[j])->is_local)
                g_hash_table_add(names, (void *)((const Function *)unit->functions->pdata[j])->short_name);
    }
    g_ptr_array_add(atlas->owned_names, names);
    *known = atlas->owned_names->len;
    return names;
}

Spot atlas_entry(Atlas *atlas, const GPtrArray *units, const Unit *unit, uint32_t function)
{
    const Route *route = unit && function < unit->functions->len ? route_of(atlas, unit) : NULL;
    if (!route)
        return NO_SPOT;
    const uint64_t program = source_hash((const void *)units->pdata, units->len * sizeof *units->pdata);
    uint64_t *region = pair_table_at(&atlas->region_numbers, (uintptr_t)unit, program);
    if (!*region) {
        *region = atlas->regions->len;
        const Region added = {route, names_of(atlas, units, program)};
        g_array_append_val(atlas->regions, added);
    }
    return spot_at(*region << SPOT_REGION_SHIFT, route->grammar->entries[function]);
}

static const Function *first_copy(Atlas *atlas, const Function *function)
{
    uint64_t *first =
        function ? pair_table_at(&atlas->functions, function->at.line + UINT64_C(1), function->key) : NULL;
    if (first && !*first)
        *first = (uintptr_t)function;
    const Function *copy = first ? GSIZE_TO_POINTER(*first) : NULL;
    /* A damaged map may claim another's key. */
    return copy && copy->graph->node_count == function->graph->node_count &&
                   copy->graph->edge_count == function->graph->edge_count
               ? copy
               : function;
}

const Event *atlas_event(Atlas *atlas, Event event)
{
    if (!(atlas->wanted & EVENT_BIT(event.kind)))
        return NULL;
    event.function = first_copy(atlas, event.function);
    event.caller = first_copy(atlas, event.caller);
    Event *known = g_hash_table_lookup(atlas->events, &event);
    if (!known) {
        event.id = g_hash_table_size(atlas->events);
        known = g_memdup2(&event, sizeof event);
        g_hash_table_add(atlas->events, known);
    }
    return known;
}
