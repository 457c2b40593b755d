#include "format/layout.h"

enum {
    MOST_DENSE_PATHS = 1 << 16,
    FEWEST_BUCKET_BITS = 8,
    MOST_BUCKET_BITS = 14,
    BUCKETS_PER_EDGE = 4,
};

bool layout_is_wide(const Function *function)
{
    return function->numbering->last_id > UINT32_MAX;
}

/* How many payloads each site takes: one without a path, and one for each value that is added. */
static uint64_t site_span(const Function *function)
{
    const PathId last_id = layout_is_wide(function) ? UINT64_MAX >> CELL_PAYLOAD_BITS : function->numbering->last_id;
    return last_id + 2;
}

uint64_t layout_counter_bytes(const Function *function)
{
    if (function->layout.bucket_bits)
        return sizeof(Bucket) << function->layout.bucket_bits;
    return sizeof(uint64_t) * (function->numbering->last_id + 1);
}

/* The paths that run grow with a function's size, and not with the paths that it has. */
static uint32_t choose_bucket_bits(const Function *function)
{
    if (function->numbering->last_id < MOST_DENSE_PATHS)
        return 0;
    const uint32_t bits = g_bit_storage((gulong)function->graph->edge_count * BUCKETS_PER_EDGE);
    return CLAMP(bits, FEWEST_BUCKET_BITS, MOST_BUCKET_BITS);
}

static int smallest_first(const void *left, const void *right)
{
    const Function *first = *(Function *const *)left, *second = *(Function *const *)right;
    return COMPARE(site_span(first), site_span(second));
}

/* Small functions come first: their counters then share pages, and their cells fit in an instruction. */
uint64_t layout_assign(Unit *unit)
{
    g_ptr_array_sort(unit->functions, smallest_first);
    uint64_t bytes = 0, sites = 0;
    for (guint i = 0; i < unit->functions->len; i++) {
        Function *function = unit->functions->pdata[i];
        const uint32_t bucket_bits = choose_bucket_bits(function);
        bytes += bucket_bits ? bytes % sizeof(Bucket) : 0;
        function->layout = (Layout){bytes, sites, bucket_bits};
        bytes += layout_counter_bytes(function);
        sites += function->graph->node_count * site_span(function);
    }
    return bytes;
}

/* The last function whose counter offset, or first site, is at most `value`. */
static const Function *find(const Unit *unit, uint64_t value, bool by_site)
{
    const Function *found = NULL;
    for (guint low = 0, high = unit->functions->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        const Function *function = unit->functions->pdata[middle];
        if ((by_site ? function->layout.first_site : function->layout.counter_offset) <= value) {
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
    const Function *function = find(unit, offset, false);
    return function && function->layout.counter_offset == offset ? function : NULL;
}

Cell layout_site_cell(const Function *function, NodeId site, bool has_path)
{
    const uint64_t payload = function->layout.first_site + site * site_span(function) + has_path;
    return payload << CELL_KIND_BITS | (layout_is_wide(function) ? CELL_WIDE_SITE : CELL_SITE);
}

bool layout_read_frame(const Unit *unit, Cell site, Cell sum, Frame *frame)
{
    const Function *function = find(unit, site >> CELL_KIND_BITS, true);
    if (!function)
        return false;
    const bool wide = layout_is_wide(function);
    const uint64_t payload = (site >> CELL_KIND_BITS) - function->layout.first_site;
    const uint64_t node = payload / site_span(function), added = payload % site_span(function);
    if (node >= function->graph->node_count || wide != ((site & CELL_KIND_MASK) == CELL_WIDE_SITE))
        return false;
    *frame = (Frame){unit->id, function->key, 0, (NodeId)node, added != 0};
    if (added)
        frame->path = wide ? (added - 1) << CELL_PAYLOAD_BITS | sum >> CELL_KIND_BITS : added - 1;
    return frame->path <= function->numbering->last_id;
}
