#include "format/map/frames.h"

#include "abi/cells.h"
#include "abi/files.h"
#include "format/map/layout.h"

_Static_assert(WIDE_SITE_SPAN == (UINT64_MAX >> CELL_PAYLOAD_BITS) + 1, "a CELL_SUM has the other bits");

Cell frames_site_cell(const Function *function, NodeId site, bool has_path)
{
    if (!has_path)
        return (function->layout.first_place + site) << CELL_KIND_BITS | CELL_SITE;
    const uint64_t payload = function->layout.first_site + site * layout_site_span(function);
    return payload << CELL_KIND_BITS | (layout_is_wide(function) ? CELL_WIDE_SITE : CELL_SITE);
}

static bool decode_site(const Unit *unit, const uint64_t cells[2], Frame *frame)
{
    const Cell site = cells[0], sum = cells[1];
    const uint64_t payload = site >> CELL_KIND_BITS;
    const Function *function = layout_find(unit, offsetof(Layout, first_site), payload);
    const bool has_path = function;
    function = has_path ? function : layout_find(unit, offsetof(Layout, first_place), payload);
    if (!function)
        return false;
    const bool wide = has_path && layout_is_wide(function);
    const uint64_t span = has_path ? layout_site_span(function) : 1;
    const uint64_t index = payload - (has_path ? function->layout.first_site : function->layout.first_place);
    if (index / span >= function->graph->node_count || wide != ((site & CELL_KIND_MASK) == CELL_WIDE_SITE))
        return false;
    const PathId path = wide ? index % span << CELL_PAYLOAD_BITS | sum >> CELL_KIND_BITS : index % span;
    *frame = (Frame){unit->id, function->key, path, (NodeId)(index / span), has_path};
    return path <= function->numbering->last_id;
}

static uint32_t decode_cells(FrameSource source, const void *bytes, size_t size, GArray *frames, bool *is_truncated)
{
    uint32_t losses = 0;
    for (CellCursor cursor = {.cells = bytes, .count = size / sizeof(Cell)}; cell_cursor_next(&cursor);) {
        *is_truncated = source.is_shared || cursor.next > LAST_FRAME_START;
        if (*is_truncated)
            return losses | (source.is_shared ? LOSS_SHARED_FRAMES : LOSS_TOO_DEEP);
        const Unit *unit = cursor.unit ? source.find_unit(cursor.unit, source.context) : NULL;
        Frame frame;
        if (unit && decode_site(unit, (Cell[]){cursor.site, cursor.sum}, &frame))
            g_array_append_val(frames, frame);
        else if (unit || !cursor.unit)
            losses |= LOSS_SHARED_FRAMES;
    }
    return losses;
}

/* By format, from 1. */
static const struct {
    uint32_t (*stack)(FrameSource source, const void *bytes, size_t size, GArray *frames, bool *is_truncated);
    bool (*key)(const Unit *unit, const uint64_t key[2], Frame *frame);
} decoders[] = {{decode_cells, decode_site}, {decode_cells, decode_site}};
_Static_assert(G_N_ELEMENTS(decoders) == FORMAT_VERSION, "a new format must say how it keeps frames");

uint32_t frames_decode(FrameSource source, const void *bytes, size_t size, GArray *frames, bool *is_truncated)
{
    *is_truncated = false;
    if (source.version - 1 >= FORMAT_VERSION)
        return LOSS_SHARED_FRAMES;
    return decoders[source.version - 1].stack(source, bytes, size, frames, is_truncated);
}

bool frames_decode_key(uint32_t version, const Unit *unit, const uint64_t key[2], Frame *frame)
{
    return version - 1 < FORMAT_VERSION && decoders[version - 1].key(unit, key, frame);
}
