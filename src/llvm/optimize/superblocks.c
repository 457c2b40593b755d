#include "llvm/optimize/copying.h"
#include "llvm/optimize/prices.h"
#include "llvm/optimize/regions.h"
#include "llvm/optimize/transforms.h"

/* Of the paths that start where it does. */
#define LEAST_SHARE 0.6

static const ProfileRoute *dominant_route(const Body *body, NodeId node)
{
    const ProfileRoute *best = NULL;
    for (guint i = 0; i < body->routes->len; i++) {
        const ProfileRoute *route = &g_array_index(body->routes, ProfileRoute, i);
        if (g_array_index(route->nodes, NodeId, 0) == node && (!best || route->count > best->count))
            best = route;
    }
    return best && best->count >= LEAST_SHARE * body->runs[node] ? best : NULL;
}

/* A loop keeps one head and one end, which LLVM's loop passes need. */
static bool shapes_loop(const Body *body, NodeId node)
{
    for (EdgeId edge = body->graph->first_edge[node]; edge < body->graph->first_edge[node + 1]; edge++)
        if (edge_goes_back(body->graph->edges[edge]))
            return true;
    return body_is_loop_head(body, node);
}

/* A side entrance that never runs costs nothing. */
static bool is_entered_from_side(const Body *body, EdgeId edge)
{
    return body->runs[body->graph->edges[edge].to] > body->flows[edge];
}

/* Copies could put it over the inliner's threshold, which would lose more than they gain. */
static bool may_be_inlined(const Body *body)
{
    if (body_size(body) > LARGEST_INLINED || has_attribute(body->function, "noinline"))
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(body->function); use; use = LLVMGetNextUse(use))
        if (callee_of(LLVMGetUser(use)) == body->function)
            return true;
    return false;
}

void form_superblock(Body *body, NodeId node)
{
    const ProfileRoute *route = !node || body_is_loop_head(body, node) ? dominant_route(body, node) : NULL;
    if (!route || route->edges->len < 2 || (!node && may_be_inlined(body)))
        return;
    g_auto(Unfolding) unfolding = unfolding_of(body->graph);
    NodeId version = node;
    LLVMValueRef at = NULL;
    for (guint i = 0; i < route->edges->len; i++) {
        const EdgeId edge = g_array_index(route->edges, EdgeId, i);
        const NodeId to = body->graph->edges[edge].to;
        if (shapes_loop(body, to) || !may_lead_to_copy(body, edge, route->count))
            break;
        /* A select costs the same on any input, but a branch in its place may be mispredicted on the next. */
        BranchRegion region;
        if (at && region_find_selects(body, to, &region))
            break;
        if (at || is_entered_from_side(body, edge))
            unfolding_lead(&unfolding, version, edge, &node, sizeof node);
        version = unfolding_way(&unfolding, version, edge)->to;
        at = at || version == to ? at : shim_first_insertion_point(body->blocks[to]);
        /* Each block that has only one way in can be scheduled with the one before it. */
        unfolding_version(&unfolding, version)->saving = version != to && size_of_block(body->blocks[to]) ? 0.5 : 0;
    }
    g_autofree char *solved = g_strdup_printf("a path that takes %.0f%% of the %s is joined here by others",
                                              100 * route->count / body->runs[node], node ? "loop's turns" : "calls");
    if (unfolding_settle(body, &unfolding) > 0 &&
        unfolding_is_accepted(body, &unfolding, (Proposal){TECHNIQUE_SUPERBLOCKS, at, solved, false}))
        unfolding_apply(body, &unfolding, TECHNIQUE_SUPERBLOCKS);
}
