#include "analysis/speculation/summaries.h"

#include "analysis/speculation/chances.h"

enum { MOST_FOOTPRINTS = 128 };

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
        if (function->effects[middle].node < node)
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

static int likeliest_first(const void *left, const void *right)
{
    return COMPARE(((const Footprint *)right)->chance, ((const Footprint *)left)->chance);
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
            all[kept - 1].varies &= all[i].varies;
            all[kept - 1].chance = MIN(all[kept - 1].chance + all[i].chance, 1);
        } else if (all[i].root < ROOT_FIRST_OWN && (all[i].root || all[i].location)) {
            all[kept++] = all[i];
        }
    }
    g_array_sort(g_array_set_size(footprints, kept), likeliest_first);
    g_array_set_size(footprints, MIN(kept, MOST_FOOTPRINTS));
}

static void bind(const Function *caller, NodeId node, float times, const GArray *summary, GArray *footprints)
{
    Footprint arguments[ROOT_FIRST_OWN];
    for (unsigned root = 0; root < ROOT_FIRST_OWN; root++)
        arguments[root] = (Footprint){.root = (uint16_t)root};
    const NodeId site = caller->steps[node].site;
    for (const MemoryEffect *effect = effects_from(caller, site), *end = effects_from(caller, site + 1); effect < end;
         effect++)
        if (effect->kind == EFFECT_PASSES && effect->argument < ROOT_FIRST_OWN - ROOT_FIRST_PARAMETER)
            arguments[ROOT_FIRST_PARAMETER + effect->argument] =
                (Footprint){effect->location, effect->root, effect->varies, 1};
    for (guint i = 0; i < summary->len; i++) {
        const Footprint inner = g_array_index(summary, Footprint, i), *outer = &arguments[inner.root];
        g_array_append_vals(footprints,
                            &(Footprint){inner.location ? inner.location : outer->location, outer->root,
                                         inner.varies || outer->varies, inner.chance * times},
                            1);
    }
}

/* By node, for g_free: whether a loop or a call lies ahead. A call that is spawned has run long, and so has taken such
 * a way. */
static bool *find_long_ways(const Summaries *summaries, const Function *function)
{
    const Graph *graph = function->graph;
    bool *is_long = g_new(bool, graph->node_count);
    for (NodeId node = graph->node_count; node--;) {
        const Step *step = &function->steps[node];
        is_long[node] = step->kind == STEP_LOOP_END || step->kind == STEP_CUT_END ||
                        (step->kind == STEP_CALL && !*step->callee) || summaries_callee(summaries, function, node);
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            is_long[node] |= is_long[graph->edges[edge].to];
    }
    return is_long;
}

static const GArray *summary_of(Summaries *summaries, const Function *function, EffectKind kind, unsigned depth)
{
    GArray *footprints = g_hash_table_lookup(summaries->known[depth][kind], function);
    if (footprints)
        return footprints;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Footprint));
    g_autofree bool *is_long =
        kind == EFFECT_WRITES && depth == DEEPEST_SUMMARY ? find_long_ways(summaries, function) : NULL;
    g_autoptr(GArray) visits = visits_from(function, 0, is_long);
    for (const Visit *visit = (const Visit *)visits->data; visit < (const Visit *)visits->data + visits->len; visit++) {
        for (const MemoryEffect *effect = effects_from(function, visit->node),
                                *end = effects_from(function, visit->node + 1);
             effect < end; effect++)
            g_array_append_vals(all, &(Footprint){effect->location, effect->root, effect->varies, visit->times},
                                effect->kind == kind);
        const Function *callee = depth ? summaries_callee(summaries, function, visit->node) : NULL;
        if (callee)
            bind(function, visit->node, visit->times, summary_of(summaries, callee, kind, depth - 1), all);
    }
    tidy(all);
    g_hash_table_insert(summaries->known[depth][kind], (void *)function, footprints = g_array_copy(all));
    return footprints;
}

void summaries_of_call(Summaries *summaries, const Function *caller, NodeId node, const Function *callee,
                       EffectKind kind, GArray *footprints)
{
    bind(caller, node, 1, summary_of(summaries, callee, kind, DEEPEST_SUMMARY), footprints);
}
