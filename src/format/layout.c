#include "format/layout.h"

enum {
    FEWEST_BUCKET_BITS = 8,
    MOST_BUCKET_BITS = 14,
    BUCKETS_PER_EDGE = 4,
};

bool layout_is_wide(const Function *function)
{
    return function->numbering->last_id > UINT32_MAX;
}

/* How many payloads a site with a path takes: one for each value that is added. */
static uint64_t site_span(const Function *function)
{
    return (layout_is_wide(function) ? UINT64_MAX >> CELL_PAYLOAD_BITS : function->numbering->last_id) + 1;
}

/* Of the counters that it would have with no hash table. */
static uint64_t last_index(const Function *function)
{
    const Scheme *scheme = &function->scheme;
    if (!mode_has_counters(scheme->mode))
        return 0;
    if (scheme->mode == MODE_EDGES)
        return MAX(scheme->chords->len, 1) - 1;
    return scheme->warm ? 2 * MIN(scheme->warm->last_id, UINT32_MAX) + 1 : function->numbering->last_id;
}

uint64_t layout_counter_bytes(const Function *function)
{
    if (function->layout.bucket_bits)
        return sizeof(Bucket) << function->layout.bucket_bits;
    return sizeof(uint64_t) * (last_index(function) + 1);
}

static bool may_hash(const Function *function)
{
    return (function->scheme.mode == MODE_PATHS || function->scheme.mode == MODE_TARGETED) && !function->scheme.warm;
}

bool layout_is_sound(const Unit *unit)
{
    for (guint i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        const uint32_t bits = function->layout.bucket_bits;
        if (bits ? bits >= 32 || !may_hash(function) : last_index(function) > UINT32_MAX)
            return false;
    }
    return true;
}

/* The paths that run grow with a function's size, and not with the paths that it has. */
static uint32_t choose_bucket_bits(const Function *function)
{
    if (function->numbering->last_id < MOST_DENSE_PATHS || !may_hash(function))
        return 0;
    const uint32_t bits = g_bit_storage((gulong)function->graph->edge_count * BUCKETS_PER_EDGE);
    return CLAMP(bits, FEWEST_BUCKET_BITS, MOST_BUCKET_BITS);
}

static int smallest_first(const void *left, const void *right)
{
    const Function *first = *(Function *const *)left, *second = *(Function *const *)right;
    return COMPARE(first->numbering->last_id, second->numbering->last_id);
}

/* Small functions come first, and so do sites without a path: counters then share pages, and cells fit in 32 bits. */
uint64_t layout_assign(Unit *unit)
{
    g_ptr_array_sort(unit->functions, smallest_first);
    uint64_t bytes = 0, places = 0, sites = 0;
    for (guint i = 0; i < unit->functions->len; i++)
        sites += ((const Function *)unit->functions->pdata[i])->graph->node_count;
    for (guint i = 0; i < unit->functions->len; i++) {
        Function *function = unit->functions->pdata[i];
        const uint32_t bucket_bits = choose_bucket_bits(function);
        bytes += bucket_bits ? bytes % sizeof(Bucket) : 0;
        function->layout = (Layout){bytes, places, sites, bucket_bits};
        bytes += layout_counter_bytes(function);
        places += function->graph->node_count;
        sites += function->graph->node_count * site_span(function);
    }
    return bytes;
}

/* The last function in whose Layout the field at offset `field` is at most `value`. */
static const Function *find(const Unit *unit, size_t field, uint64_t value)
{
    const Function *found = NULL;
    for (guint low = 0, high = unit->functions->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        const Function *function = unit->functions->pdata[middle];
        if (G_STRUCT_MEMBER(uint64_t, &function->layout, field) <= value) {
            found = function;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

const Function *layout_function_at(const Unit *unit, uint64_t offset)
{
    const Function *function = find(unit, offsetof(Layout, counter_offset), offset);
    return function && function->layout.counter_offset == offset ? function : NULL;
}

Cell layout_site_cell(const Function *function, NodeId site, bool has_path)
{
    if (!has_path)
        return (function->layout.first_place + site) << CELL_KIND_BITS | CELL_SITE;
    const uint64_t payload = function->layout.first_site + site * site_span(function);
    return payload << CELL_KIND_BITS | (layout_is_wide(function) ? CELL_WIDE_SITE : CELL_SITE);
}

bool layout_read_frame(const Unit *unit, Cell site, Cell sum, Frame *frame)
{
    const uint64_t payload = site >> CELL_KIND_BITS;
    const Function *function = find(unit, offsetof(Layout, first_site), payload);
    const bool has_path = function;
    function = has_path ? function : find(unit, offsetof(Layout, first_place), payload);
    if (!function)
        return false;
    const bool wide = has_path && layout_is_wide(function);
    const uint64_t span = has_path ? site_span(function) : 1;
    const uint64_t index = payload - (has_path ? function->layout.first_site : function->layout.first_place);
    if (index / span >= function->graph->node_count || wide != ((site & CELL_KIND_MASK) == CELL_WIDE_SITE))
        return false;
    const PathId path = wide ? index % span << CELL_PAYLOAD_BITS | sum >> CELL_KIND_BITS : index % span;
    *frame = (Frame){unit->id, function->key, path, (NodeId)(index / span), has_path};
    return path <= function->numbering->last_id;
}
