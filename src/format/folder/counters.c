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

static bool read_function(const Function *function, const uint64_t *counters, Counts *counts)
{
    const CounterKind kind = function_mode(function)->counters;
    return kind == COUNTERS_NONE       ? true
           : kind == COUNTERS_BY_CHORD ? read_edges(function, counters, counts)
           : function->scheme.warm     ? read_warm_paths(function, counters, counts)
                                       : read_paths(function, counters, counts);
}

static uint64_t counter_of_fusion(const void *fusion)
{
    return ((const Fusion *)fusion)->counter;
}

static void share_out_gains(const GArray *fusions, GArray *gains)
{
    for (guint i = 0, count = gains->len; i < count; i++) {
        const Gain gain = g_array_index(gains, Gain, i);
        for (guint j = first_at_least(fusions, counter_of_fusion, gain.index);
             j < fusions->len && g_array_index(fusions, Fusion, j).counter == gain.index; j++) {
            const Fusion *fusion = &g_array_index(fusions, Fusion, j);
            g_array_index(gains, Gain, i).amount = 0;
            g_array_append_vals(gains, &(Gain){fusion->part, gain.amount * fusion->amount}, 1);
        }
    }
}

/* A function may have many thousands of counters, of which a test uses a few. */
static bool read_function_gains(const Function *function, const uint64_t *own, const Gain *gains, guint count,
                                Counts *counts)
{
    const uint64_t first = function->layout.counter_offset / sizeof *own;
    const bool is_by_path = function_mode(function)->counters != COUNTERS_BY_CHORD && !function->scheme.warm;
    g_autofree uint64_t *words = is_by_path ? NULL : g_malloc0(layout_counter_bytes(function));
    bool sound = true;
    for (guint i = 0; i < count; i++) {
        const uint64_t index = gains[i].index - first;
        if (words)
            words[index] += gains[i].amount;
        else if (!function->layout.bucket_bits)
            sound &= counters_add_path(function, index, gains[i].amount, counts);
        else if (index % 2)
            sound &= counters_add_path(function, own[index - 1], gains[i].amount, counts);
    }
    return sound && (!words || read_function(function, words, counts));
}

bool counters_read_gains(const Unit *unit, const uint64_t *counters, uint64_t length, GArray *gains, Counts *counts)
{
    share_out_gains(unit->fusions, gains);
    g_array_sort(gains, compare_ids);
    const Gain *all = (const Gain *)gains->data;
    for (guint start = 0, end = 1; start < gains->len; start = end++) {
        if (!all[start].amount)
            continue;
        const Function *function =
            layout_find(unit, offsetof(Layout, counter_offset), all[start].index * sizeof *counters);
        const uint64_t first = function ? function->layout.counter_offset / sizeof *counters : 0,
                       limit = function ? first + layout_counter_bytes(function) / sizeof *counters : 0;
        while (end < gains->len && all[end].index < limit)
            end++;
        if (all[start].index >= limit || limit > length ||
            !read_function_gains(function, counters + first, all + start, end - start, counts))
            return false;
    }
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
        if (!read_function(function, counters + offset / sizeof *counters, counts))
            return false;
        used = (offset + size) / sizeof *counters;
    }
    while (used < length && !counters[used])
        used++;
    return used == length;
}
