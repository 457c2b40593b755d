#include "format/map/frames.h"

#include "abi/cells.h"
#include "abi/files.h"
#include "format/map/layout.h"
#include "model/map/path.h"

_Static_assert(WIDE_SITE_SPAN == (UINT64_MAX >> CELL_PAYLOAD_BITS) + 1, "a CELL_SUM has the other bits");

Cell frames_site_cell(const Function *function, NodeId site, bool has_path)
{
    if (!has_path)
        return (function->layout.first_place + site) << CELL_KIND_BITS | CELL_SITE;
    const uint64_t payload = function->layout.first_site + site * layout_site_span(function);
    return payload << CELL_KIND_BITS | (layout_is_wide(function) ? CELL_WIDE_SITE : CELL_SITE);
}

const Function *frames_read_site_cell(const Unit *unit, Cell cell, NodeId *site, bool *has_path)
{
    const uint64_t payload = cell >> CELL_KIND_BITS;
    const Function *function = layout_find(unit, offsetof(Layout, first_site), payload);
    *has_path = function;
    function = *has_path ? function : layout_find(unit, offsetof(Layout, first_place), payload);
    if (!function)
        return NULL;
    const uint64_t node = *has_path ? (payload - function->layout.first_site) / layout_site_span(function)
                                    : payload - function->layout.first_place;
    *site = (NodeId)node;
    return node < function->graph->node_count ? function : NULL;
}

/* After a fault, a cell may have the id of any path that goes on from the site. */
static void cut_path_at_site(const Function *function, Frame *frame)
{
    frame->has_path = path_prefix_number(function, frame->path, frame->site, &frame->path);
    frame->path = frame->has_path ? frame->path : 0;
}

bool frames_decode_key(const Unit *unit, const uint64_t key[2], Frame *frame)
{
    NodeId site = 0;
    bool has_path = false;
    const Function *function = frames_read_site_cell(unit, key[0], &site, &has_path);
    if (!function || (has_path && layout_is_wide(function) != ((key[0] & CELL_KIND_MASK) == CELL_WIDE_SITE)))
        return false;
    *frame = (Frame){unit->id, function->key, 0, site, has_path};
    if (!has_path)
        return true;
    frame->path = (key[0] - frames_site_cell(function, site, true)) >> CELL_KIND_BITS;
    frame->path = layout_is_wide(function) ? frame->path << CELL_PAYLOAD_BITS | key[1] >> CELL_KIND_BITS : frame->path;
    cut_path_at_site(function, frame);
    return true;
}

DecodedFrames decoded_frames_new(void)
{
    return (DecodedFrames){g_array_new(false, false, sizeof(Frame)), g_array_new(false, false, sizeof(Frame)),
                           g_array_new(false, false, sizeof(uint64_t))};
}

void decoded_frames_clear(DecodedFrames *decoded)
{
    g_array_unref(decoded->frames);
    g_array_unref(decoded->prefixes);
    g_array_unref(decoded->stacks);
}

static void add_frame(DecodedFrames *decoded, const Unit *unit, const CellCursor *cursor, Frame frame)
{
    const bool is_place = !layout_find(unit, offsetof(Layout, first_site), cursor->site >> CELL_KIND_BITS);
    Frame *last = decoded->frames->len ? &g_array_index(decoded->frames, Frame, decoded->frames->len - 1) : NULL;
    if (is_place && (cursor->site & CELL_KIND_MASK) == CELL_WIDE_SITE && last && last->function == frame.function) {
        *last = last->site == frame.site || !frame.site ? *last : frame;
        return;
    }
    g_array_append_val(decoded->frames, frame);
    g_array_append_val(decoded->stacks, cursor->stack);
    g_array_append_vals(decoded->prefixes, &frame, frame.has_path);
}

/* Formats 1 and 2 differ only in what this can pass over: the stack pointers, and where site numbers start. */
uint32_t frames_decode(FrameSource source, const void *bytes, size_t size, DecodedFrames *decoded)
{
    _Static_assert(FORMAT_VERSION == 2, "a new format must say how it keeps frames");
    uint32_t losses = 0;
    for (CellCursor cursor = {.cells = bytes, .count = size / sizeof(Cell)}; cell_cursor_next(&cursor);) {
        if (source.version > 1 && cursor.site == IDLE_CELL)
            continue;
        const Unit *unit = cursor.unit ? source.find_unit(cursor.unit, source.context) : NULL;
        Frame frame;
        if (unit && frames_decode_key(unit, (Cell[]){cursor.site, cursor.sum}, &frame))
            add_frame(decoded, unit, &cursor, frame);
        else if (unit || !cursor.unit)
            losses |= LOSS_SHARED_FRAMES;
    }
    return losses;
}

bool frames_are_in(const void *bytes, size_t size)
{
    return cell_cursor_next(&(CellCursor){.cells = bytes, .count = size / sizeof(Cell)});
}

static int highest_first(const void *left, const void *right, void *stacks)
{
    return COMPARE(((const uint64_t *)stacks)[*(const guint *)right], ((const uint64_t *)stacks)[*(const guint *)left]);
}

typedef struct {
    GArray *frames;
    guint latest; /* Its innermost frame's index, or the most if it is running. */
} MachineStack;

static int latest_first(const void *left, const void *right)
{
    return COMPARE(((const MachineStack *)right)->latest, ((const MachineStack *)left)->latest);
}

/* Nothing records where a stack ends. A callee is pushed later than its caller, and is seldom far below it. */
GPtrArray *frames_by_stack(const DecodedFrames *decoded, uint64_t pointer)
{
    enum { LARGEST_FRAME = 12 << 10 };
    const uint64_t *addresses = (const uint64_t *)decoded->stacks->data;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < decoded->frames->len; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, highest_first, (void *)addresses);
    g_autoptr(GArray) stacks = g_array_new(false, false, sizeof(MachineStack));
    for (guint i = 0; i < order->len; i++) {
        const guint index = g_array_index(order, guint, i), caller = g_array_index(order, guint, i ? i - 1 : 0);
        if (index <= caller || addresses[caller] - addresses[index] > LARGEST_FRAME)
            g_array_append_vals(stacks, &(MachineStack){g_array_new(false, false, sizeof(Frame)), 0}, 1);
        MachineStack *stack = &g_array_index(stacks, MachineStack, stacks->len - 1);
        g_array_append_val(stack->frames, g_array_index(decoded->frames, Frame, index));
        stack->latest = addresses[index] - pointer <= LARGEST_FRAME / 2 ? G_MAXUINT : index;
    }
    g_array_sort(stacks, latest_first);
    GPtrArray *result = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < stacks->len; i++)
        g_ptr_array_add(result, g_array_index(stacks, MachineStack, i).frames);
    return result;
}
