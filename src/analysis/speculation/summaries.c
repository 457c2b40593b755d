#include "analysis/speculation/summaries.h"

enum { MOST_FOOTPRINTS = 256 };

struct Summaries {
    const CallTable *calls;
    GHashTable *known[DEEPEST_SUMMARY + 1][EFFECT_WRITES + 1]; /* By function: a GArray of Footprint. */
};

Summaries *summaries_new(const CallTable *calls)
{
    Summaries *summaries = g_new(Summaries, 1);
    summaries->calls = calls;
    for (unsigned depth = 0; depth <= DEEPEST_SUMMARY; depth++)
        for (EffectKind kind = EFFECT_READS; kind <= EFFECT_WRITES; kind++)
            summaries->known[depth][kind] = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return summaries;
}

void summaries_free(Summaries *summaries)
{
    for (unsigned depth = 0; depth <= DEEPEST_SUMMARY; depth++)
        for (EffectKind kind = EFFECT_READS; kind <= EFFECT_WRITES; kind++)
            g_hash_table_unref(summaries->known[depth][kind]);
    g_free(summaries);
}

const MemoryEffect *effects_from(const Function *function, NodeId node)
{
    uint32_t low = 0;
    for (uint32_t high = function->effect_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (function->effects[middle].first < node)
            low = middle + 1;
        else
            high = middle;
    }
    return function->effects + low;
}

const Function *summaries_callee(const Summaries *summaries, const Function *caller, NodeId node)
{
    const Function *callee = call_table_callee(summaries->calls, caller, node);
    return callee && caller->steps[caller->graph->edges[caller->graph->first_edge[node]].to].kind != STEP_DEAD_END
               ? callee
               : NULL;
}

static int by_place(const void *left, const void *right)
{
    const Footprint *first = left, *second = right;
    return first->location != second->location ? COMPARE(first->location, second->location)
                                               : COMPARE(first->root, second->root);
}

static int by_depth(const void *left, const void *right)
{
    return COMPARE(((const Footprint *)left)->depth, ((const Footprint *)right)->depth);
}

/* The function's locals end with it, and what its calls return may be anywhere. */
static void tidy(GArray *footprints)
{
    Footprint *all = (Footprint *)footprints->data;
    for (guint i = 0; i < footprints->len; i++)
        all[i].root = all[i].root & ROOT_IS_RESULT ? ROOT_UNKNOWN : all[i].root;
    g_array_sort(footprints, by_place);
    guint kept = 0;
    for (guint i = 0; i < footprints->len; i++) {
        if (kept && !by_place(&all[kept - 1], &all[i])) {
            all[kept - 1].is_indexed &= all[i].is_indexed;
            all[kept - 1].depth = MIN(all[kept - 1].depth, all[i].depth);
        } else if (all[i].root < ROOT_FIRST_OWN && (all[i].root || all[i].location)) {
            all[kept++] = all[i];
        }
    }
    g_array_sort(g_array_set_size(footprints, kept), by_depth);
    g_array_set_size(footprints, MIN(kept, MOST_FOOTPRINTS));
}

static void bind(const Function *caller, NodeId node, const GArray *summary, GArray *footprints)
{
    Footprint arguments[ROOT_FIRST_OWN];
    for (unsigned root = 0; root < ROOT_FIRST_OWN; root++)
        arguments[root] = (Footprint){.root = (uint16_t)root};
    const NodeId site = caller->steps[node].site;
    for (const MemoryEffect *effect = effects_from(caller, site), *end = effects_from(caller, site + 1); effect < end;
         effect++)
        if (effect->kind == EFFECT_PASSES && effect->argument < ROOT_FIRST_OWN - ROOT_FIRST_PARAMETER)
            arguments[ROOT_FIRST_PARAMETER + effect->argument] =
                (Footprint){.location = effect->location, effect->root};
    for (guint i = 0; i < summary->len; i++) {
        const Footprint inner = g_array_index(summary, Footprint, i), *outer = &arguments[inner.root];
        g_array_append_vals(footprints,
                            &(Footprint){inner.location ? inner.location : outer->location, outer->root,
                                         inner.is_indexed, (uint8_t)(inner.depth + 1)},
                            1);
    }
}

static const GArray *summary_of(Summaries *summaries, const Function *function, EffectKind kind, unsigned depth)
{
    GArray *footprints = g_hash_table_lookup(summaries->known[depth][kind], function);
    if (footprints)
        return footprints;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Footprint));
    for (const MemoryEffect *effect = function->effects; effect < function->effects + function->effect_count; effect++)
        g_array_append_vals(all, &(Footprint){effect->location, effect->root, effect->is_indexed, 0},
                            effect->kind == kind);
    for (NodeId node = 0; depth && node < function->graph->node_count; node++) {
        const Function *callee = summaries_callee(summaries, function, node);
        if (callee)
            bind(function, node, summary_of(summaries, callee, kind, depth - 1), all);
    }
    tidy(all);
    g_hash_table_insert(summaries->known[depth][kind], (void *)function, footprints = g_array_copy(all));
    return footprints;
}

void summaries_of_call(Summaries *summaries, const Function *caller, NodeId node, const Function *callee,
                       EffectKind kind, GArray *footprints)
{
    bind(caller, node, summary_of(summaries, callee, kind, DEEPEST_SUMMARY), footprints);
}
