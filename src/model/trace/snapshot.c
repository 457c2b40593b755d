#include "model/trace/snapshot.h"

#include "abi/cells.h"

static const Unit *unit_with_id(const Roster *roster, uint64_t id)
{
    for (guint i = 0; i < roster->units->len; i++)
        if (((const Unit *)roster->units->pdata[i])->id == id)
            return roster->units->pdata[i];
    return NULL;
}

/* A site may be several nodes, and the path says which. */
static NodeId node_of(const Function *function, const Frame *frame)
{
    g_auto(Path) path = {0};
    const bool is_spelled = frame->has_path && path_init(&path, function, frame->path, frame->site);
    return is_spelled && path.site != NO_NODE ? path.last : frame->site;
}

static Spot spot_of(Atlas *atlas, const Roster *roster, const CellCursor *cursor)
{
    const Unit *unit = unit_with_id(roster, cursor->unit);
    Frame frame;
    if (!unit || !roster->read_frame(unit, cursor->site, cursor->sum, &frame))
        return NO_SPOT;
    uint32_t index = 0;
    while (((const Function *)unit->functions->pdata[index])->key != frame.function)
        index++;
    const Function *function = unit->functions->pdata[index];
    const Spot entry = atlas_entry(atlas, roster->units, unit, index);
    if (entry == NO_SPOT || frame.site >= function->graph->node_count)
        return NO_SPOT;
    return spot_at(entry, spot_node(entry) + node_of(function, &frame));
}

static bool is_known_call(const Atlas *atlas, Spot caller, Spot callee)
{
    const Route *route = atlas_region(atlas, caller)->route;
    const TracedCall *call = route_call(route, spot_node(caller));
    return call && call->kind == CALL_KNOWN && route == atlas_region(atlas, callee)->route &&
           call->target == route->grammar->owners[spot_node(callee)];
}

GArray *snapshot_frames(Atlas *atlas, const Roster *roster, const GArray *cells, bool is_in_call, uint64_t depth)
{
    GArray *frames = g_array_new(false, false, sizeof(Activity));
    for (CellCursor cursor = {.cells = (const Cell *)cells->data, .count = cells->len}; cell_cursor_next(&cursor);) {
        const Activity frame = {spot_of(atlas, roster, &cursor), 0, 0};
        if (frame.spot != NO_SPOT)
            g_array_append_val(frames, frame);
    }
    for (guint i = frames->len; i--;) {
        Activity *frame = &g_array_index(frames, Activity, i);
        const bool can_be_inside = route_call(atlas_region(atlas, frame->spot)->route, spot_node(frame->spot));
        if (i + 1 < frames->len || is_in_call)
            frame->spot |= can_be_inside ? SPOT_INSIDE : SPOT_ADRIFT;
        if (!i || !is_known_call(atlas, frame[-1].spot, frame->spot)) {
            frame->depth = MAX(depth, 1);
            depth = frame->depth - 1;
        }
    }
    return frames;
}
