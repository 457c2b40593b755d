#include "model/trace/decoder_cache.h"

DecoderCache *decoder_cache_new(unsigned wanted)
{
    DecoderCache *cache = g_new(DecoderCache, 1);
    *cache = (DecoderCache){
        .wanted = wanted,
        .linked_units = g_array_set_size(g_array_new(false, true, sizeof(LinkedUnit)), 1),
        .events = g_hash_table_new_full(event_hash, events_equal, g_free, NULL),
        .owned_routes = g_ptr_array_new_with_free_func((GDestroyNotify)route_free),
        .owned_names = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .owned_transitions = g_ptr_array_new_with_free_func(g_free),
    };
    return cache;
}

void decoder_cache_free(DecoderCache *cache)
{
    g_array_unref(cache->linked_units);
    g_hash_table_unref(cache->events);
    g_ptr_array_unref(cache->owned_routes);
    g_ptr_array_unref(cache->owned_names);
    g_ptr_array_unref(cache->owned_transitions);
    PairTable *tables[] = {&cache->linked_unit_numbers, &cache->program_names, &cache->routes, &cache->functions,
                           &cache->transitions};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        pair_table_clear(tables[i]);
    g_free(cache);
}

static const Route *route_of(DecoderCache *cache, const Unit *unit)
{
    uint64_t *known = pair_table_at(&cache->routes, (uintptr_t)unit, 0);
    Route *route = *known ? NULL : route_verified(unit);
    if (route) {
        g_ptr_array_add(cache->owned_routes, route);
        *known = cache->owned_routes->len;
    }
    return *known ? cache->owned_routes->pdata[*known - 1] : NULL;
}

static GHashTable *names_of(DecoderCache *cache, const GPtrArray *units, uint64_t program)
{
    uint64_t *known = pair_table_at(&cache->program_names, program | 1, program);
    if (*known)
        return cache->owned_names->pdata[*known - 1];
    GHashTable *names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        for (guint j = 0; unit->trace && j < unit->functions->len; j++)
            if (!((const Function *)unit->functions->pdata[j])->is_local)
                g_hash_table_add(names, (void *)((const Function *)unit->functions->pdata[j])->short_name);
    }
    g_ptr_array_add(cache->owned_names, names);
    *known = cache->owned_names->len;
    return names;
}

DecoderState decoder_cache_entry(DecoderCache *cache, const GPtrArray *units, const Unit *unit, uint32_t function)
{
    const Route *route = unit && function < unit->functions->len ? route_of(cache, unit) : NULL;
    if (!route)
        return NO_DECODER_STATE;
    const uint64_t program = source_hash((const void *)units->pdata, units->len * sizeof *units->pdata);
    uint64_t *linked_unit = pair_table_at(&cache->linked_unit_numbers, (uintptr_t)unit, program);
    if (!*linked_unit) {
        *linked_unit = cache->linked_units->len;
        const LinkedUnit added = {route, names_of(cache, units, program)};
        g_array_append_val(cache->linked_units, added);
    }
    return state_at(*linked_unit << STATE_LINKED_UNIT_SHIFT, route->grammar->entries[function]);
}

static const Function *first_copy(DecoderCache *cache, const Function *function)
{
    uint64_t *first =
        function ? pair_table_at(&cache->functions, function->at.line + UINT64_C(1), function->key) : NULL;
    if (first && !*first)
        *first = (uintptr_t)function;
    const Function *copy = first ? GSIZE_TO_POINTER(*first) : NULL;
    /* A damaged map may claim another's key. */
    return copy && copy->graph->node_count == function->graph->node_count &&
                   copy->graph->edge_count == function->graph->edge_count
               ? copy
               : function;
}

const Event *decoder_cache_event(DecoderCache *cache, Event event)
{
    if (!(cache->wanted & EVENT_BIT(event.kind)))
        return NULL;
    event.function = first_copy(cache, event.function);
    event.caller = first_copy(cache, event.caller);
    Event *known = g_hash_table_lookup(cache->events, &event);
    if (!known) {
        event.id = g_hash_table_size(cache->events);
        known = g_memdup2(&event, sizeof event);
        g_hash_table_add(cache->events, known);
    }
    return known;
}
