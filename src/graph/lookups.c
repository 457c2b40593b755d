#include "graph/lookups.h"

#include "graph/min_cut.h"

/* A lookup also takes room, which is worth this share of a run of the function. */
enum { RUNS_PER_LOOKUP = 8, ENTRY_WEIGHT = 1 << 10 };
static const double heaviest = 1e12;

/* Block i has the nodes START + 2i and END + 2i. Flow is the value's being spoilt, and a cut is a lookup. */
enum { SOURCE, SINK, START, END };

static Conduit conduit_of(const LookupBlock *block, uint32_t index, uint64_t weight)
{
    weight = block->has_no_room ? UNCUTTABLE : weight;
    if (block->ends_spoilt)
        return (Conduit){SOURCE, END + 2 * index, weight};
    return (Conduit){START + 2 * index, END + 2 * index, block->is_touched ? 0 : weight};
}

uint8_t *lookups_choose(const LookupBlock *blocks, uint32_t count, const GArray *edges)
{
    g_autoptr(GArray) conduits = g_array_new(false, false, sizeof(Conduit));
    g_array_append_vals(conduits, &(Conduit){SOURCE, START, UNCUTTABLE}, 1);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t weight =
            (uint64_t)MIN(blocks[i].share * (double)ENTRY_WEIGHT, heaviest) + ENTRY_WEIGHT / RUNS_PER_LOOKUP;
        const Conduit inner[] = {conduit_of(&blocks[i], i, weight), {START + 2 * i, SINK, weight}};
        g_array_append_vals(conduits, inner, blocks[i].starts_using ? 2 : 1);
    }
    for (guint i = 0; i < edges->len; i++) {
        const Edge edge = g_array_index(edges, Edge, i);
        g_array_append_vals(conduits, &(Conduit){END + 2 * edge.from, START + 2 * edge.to, UNCUTTABLE}, 1);
    }
    g_autofree bool *is_with_sink = min_cut(START + 2 * count, conduits, SOURCE, SINK);
    uint8_t *places = g_new0(uint8_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const bool starts_spoilt = !is_with_sink[START + 2 * i];
        if (blocks[i].starts_using && starts_spoilt)
            places[i] |= LOOKUP_AT_FIRST_USE;
        if (is_with_sink[END + 2 * i] && (blocks[i].ends_spoilt || (!blocks[i].is_touched && starts_spoilt)))
            places[i] |= LOOKUP_AT_END;
    }
    return places;
}
