#include "model/trace/listed_frames.h"

#include "model/profile/profile.h"

/* A site may be several nodes, and the path says which. */
static NodeId node_of(const Function *function, const Frame *frame)
{
    g_auto(Path) path = {0};
    const bool is_spelled = frame->has_path && path_init(&path, function, frame->path, frame->site);
    return is_spelled && path.site != NO_NODE ? path.last : frame->site;
}

static DecoderState state_of_frame(DecoderCache *cache, const ProcessManifest *manifest, Frame frame)
{
    const Unit *unit = manifest_unit(manifest, frame.unit);
    uint32_t index = 0;
    while (((const Function *)unit->functions->pdata[index])->key != frame.function)
        index++;
    const Function *function = unit->functions->pdata[index];
    const DecoderState entry = decoder_cache_entry(cache, manifest->units, unit, index);
    if (entry == NO_DECODER_STATE || frame.site >= function->graph->node_count)
        return NO_DECODER_STATE;
    return state_at(entry, state_node(entry) + node_of(function, &frame));
}

static bool is_known_call(const DecoderCache *cache, DecoderState caller, DecoderState callee)
{
    const Route *route = decoder_cache_linked_unit(cache, caller)->route;
    const TracedCall *call = route_call(route, state_node(caller));
    return call && call->kind == CALL_KNOWN && route == decoder_cache_linked_unit(cache, callee)->route &&
           call->target == route->grammar->owners[state_node(callee)];
}

GArray *listed_frames(DecoderCache *cache, const ProcessManifest *manifest, const GArray *frame_words, bool is_in_call,
                      uint64_t depth)
{
    GArray *frames = g_array_new(false, false, sizeof(DecoderFrame));
    g_autoptr(GArray) listed = manifest->read_frames(manifest, frame_words);
    for (guint i = 0; i < listed->len; i++) {
        const DecoderFrame frame = {state_of_frame(cache, manifest, g_array_index(listed, Frame, i)), 0, 0};
        if (frame.state != NO_DECODER_STATE)
            g_array_append_val(frames, frame);
    }
    for (guint i = frames->len; i--;) {
        DecoderFrame *frame = &g_array_index(frames, DecoderFrame, i);
        const bool can_be_inside =
            route_call(decoder_cache_linked_unit(cache, frame->state)->route, state_node(frame->state));
        if (i + 1 < frames->len || is_in_call)
            frame->state |= can_be_inside ? STATE_INSIDE : STATE_MOVED_ON;
        if (!i || !is_known_call(cache, frame[-1].state, frame->state)) {
            frame->depth = MAX(depth, 1);
            depth = frame->depth - 1;
        }
    }
    return frames;
}
