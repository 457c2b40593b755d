#include "format/folder/counters.h"

#include "abi/probe.h"
#include "format/map/layout.h"
#include "graph/circulation.h"

/* A year of one increment a nanosecond stays below this. Live counters have no checksum, so it stands in for one. */
bool count_is_plausible(uint64_t count)
{
    return count < UINT64_C(1) << 55;
}

static bool add_count(Counts *counts, const Function *function, CountKind kind, PathId path, uint64_t count)
{
    if (count)
        g_array_append_vals(counts, &(Count){.function = function->key, .path = path, .kind = kind, .count = count}, 1);
    return count_is_plausible(count);
}

bool counters_add_path(const Function *function, PathId path, uint64_t count, Counts *counts)
{
    return add_count(counts, function, COUNT_FINISHED, path, count) && (!count || path <= function->numbering->last_id);
}

static bool read_paths(const Function *function, const uint64_t *counters, Counts *counts)
{
    const uint32_t bits = function->layout.bucket_bits;
    bool sound = true;
    for (PathId path = 0; !bits && path <= function->numbering->last_id; path++)
        sound &= counters_add_path(function, path, counters[path], counts);
    for (uint64_t i = 0; bits && i < UINT64_C(1) << bits; i++) {
        const Bucket *bucket = (const Bucket *)counters + i;
        sound &= !bucket->count || bucket_of(bucket->path, bits, layout_is_wide(function)) == i;
        sound &= counters_add_path(function, bucket->path, bucket->count, counts);
    }
    return sound;
}

static bool read_warm_paths(const Function *function, const uint64_t *counters, Counts *counts)
{
    const Numbering *warm = function->scheme.warm;
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
    bool sound = true;
    for (PathId path = 0; path <= warm->last_id; path++) {
        sound &= add_count(counts, function, COUNT_COLD, 0, counters[warm->last_id + 1 + path]);
        if (!counters[path])
            continue;
        numbering_decode(warm, path, g_array_set_size(edges, 0));
        sound &= counters_add_path(function, numbering_encode(function->numbering, edges), counters[path], counts);
    }
    return sound;
}

static bool read_edges(const Function *function, const uint64_t *counters, Counts *counts)
{
    const GArray *chords = function->scheme.chords;
    g_autoptr(GArray) arcs = function_arcs(function);
    g_autofree uint64_t *flows = g_new0(uint64_t, arcs->len);
    for (guint i = 0; i < chords->len; i++) {
        if (!count_is_plausible(counters[i]))
            return false;
        flows[g_array_index(chords, uint32_t, i)] = counters[i];
    }
    circulation_solve(function->graph->node_count + 1, arcs, chords, flows);
    /* A thread that stopped between two counters leaves a flow of -1. */
    for (EdgeId edge = 0; edge < function->graph->edge_count; edge++) {
        const Count count = {.function = function->key, .edge = edge, .kind = COUNT_EDGE, .count = flows[edge]};
        g_array_append_vals(counts, &count, flows[edge] && count_is_plausible(flows[edge]));
    }
    return true;
}

static bool share_out_fusions(const Unit *unit, uint64_t *counters, uint64_t length)
{
    const Fusion *fusions = (const Fusion *)unit->fusions->data;
    for (guint i = 0; i < unit->fusions->len; i++) {
        if (fusions[i].counter >= length || fusions[i].part >= length ||
            !count_is_plausible(counters[fusions[i].counter]))
            return false;
        counters[fusions[i].part] += counters[fusions[i].counter] * fusions[i].amount;
    }
    for (guint i = 0; i < unit->fusions->len; i++)
        counters[fusions[i].counter] = 0;
    return true;
}

bool counters_read(const Unit *unit, uint64_t *counters, uint64_t bytes, Counts *counts)
{
    const uint64_t length = bytes / sizeof *counters;
    if (!share_out_fusions(unit, counters, length))
        return false;
    uint64_t used = 0;
    for (guint i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        const uint64_t offset = function->layout.counter_offset, size = layout_counter_bytes(function);
        if (offset % sizeof *counters || offset > bytes || size > bytes - offset)
            return false;
        const CounterKind kind = function_mode(function)->counters;
        bool (*read)(const Function *, const uint64_t *, Counts *) = kind == COUNTERS_BY_CHORD ? read_edges
                                                                     : function->scheme.warm   ? read_warm_paths
                                                                                               : read_paths;
        if (kind != COUNTERS_NONE && !read(function, counters + offset / sizeof *counters, counts))
            return false;
        used = (offset + size) / sizeof *counters;
    }
    while (used < length && !counters[used])
        used++;
    return used == length;
}
