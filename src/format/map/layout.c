#include "format/map/layout.h"

#include "abi/cells.h"

enum {
    FEWEST_BUCKET_BITS = 8,
    MOST_BUCKET_BITS = 14,
    BUCKETS_PER_EDGE = 4,
};

bool layout_is_wide(const Function *function)
{
    return function->numbering->last_id > UINT32_MAX;
}

uint64_t layout_site_span(const Function *function)
{
    return (layout_is_wide(function) ? WIDE_SITE_SPAN - 1 : function->numbering->last_id) + 1;
}

/* Of the counters that it would have with no hash table. */
static uint64_t last_index(const Function *function)
{
    const Scheme *scheme = &function->scheme;
    if (function_mode(function)->counters == COUNTERS_NONE)
        return 0;
    if (function_mode(function)->counters == COUNTERS_BY_CHORD)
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
    return function_mode(function)->counters == COUNTERS_BY_PATH && !function->scheme.warm;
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
    uint64_t bytes = 0, places = FIRST_SITE_NUMBER, sites = FIRST_SITE_NUMBER;
    for (guint i = 0; i < unit->functions->len; i++)
        sites += ((const Function *)unit->functions->pdata[i])->graph->node_count;
    for (guint i = 0; i < unit->functions->len; i++) {
        Function *function = unit->functions->pdata[i];
        const uint32_t bucket_bits = choose_bucket_bits(function);
        bytes += bucket_bits ? bytes % sizeof(Bucket) : 0;
        function->layout = (Layout){bytes, places, sites, bucket_bits};
        bytes += layout_counter_bytes(function);
        places += function->graph->node_count;
        sites += function->graph->node_count * layout_site_span(function);
    }
    return bytes;
}

const Function *layout_find(const Unit *unit, size_t field, uint64_t value)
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
    const Function *function = layout_find(unit, offsetof(Layout, counter_offset), offset);
    return function && function->layout.counter_offset == offset ? function : NULL;
}
