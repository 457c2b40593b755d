#include "llvm/optimize/contexts.h"

#include "graph/unfolding.h"
#include "llvm/optimize/walks.h"

/* How far a route is followed on each side of the call, and how many different stretches are. */
enum { BLOCKS_BEFORE = 8, BLOCKS_AFTER = 4, MOST_STRETCHES = 16 };

typedef struct {
    const Body *caller, *callee;
    LLVMValueRef call;
    NodeId site;
    GHashTable *counts;      /* By the GBytes of a Stretch: as possible_counts gives them. */
    double entries, looping; /* The callee's runs, and those that go on in another of its routes. */
    double own_looping;      /* The same for this call. */
    CallContext *context;
} Splicer;

/* Some of a caller's route. It has no padding. */
typedef struct {
    NodeId nodes[BLOCKS_BEFORE + 1 + BLOCKS_AFTER];
    guint site, count;
} Stretch;

static const ProfileRoute *route_at(const Body *body, guint index)
{
    return &g_array_index(body->routes, ProfileRoute, index);
}

static const NodeId *nodes_of(const ProfileRoute *route)
{
    return (const NodeId *)route->nodes->data;
}

static NodeId last_node(const ProfileRoute *route)
{
    return nodes_of(route)[route->nodes->len - 1];
}

/* A block runs in the route that leaves it, if any can. */
static guint blocks_run(const Body *body, const ProfileRoute *route)
{
    return route->nodes->len - (graph_out_degree(body->graph, last_node(route)) > 0);
}

static bool enters(const Body *body, const ProfileRoute *route)
{
    return !*nodes_of(route) && blocks_run(body, route);
}

static bool returns(const Body *body, const ProfileRoute *route)
{
    return LLVMIsAReturnInst(body_terminator(body, last_node(route)));
}

/* `first` is where it starts in the first block. The last is entered, but not run. */
static bool follow(BlockWalk *walk, const Body *body, const NodeId *nodes, guint count, LLVMValueRef first)
{
    for (guint i = 0; i + 1 < count; i++) {
        LLVMValueRef start = i || !first ? LLVMGetFirstInstruction(body->blocks[nodes[i]]) : first;
        if (!block_walk_leave(walk, start, body->blocks[nodes[i + 1]]))
            return false;
    }
    return true;
}

static bool is_possible(const Splicer *splicer, const Stretch *stretch, const ProfileRoute *route)
{
    const Body *caller = splicer->caller, *callee = splicer->callee;
    g_auto(BlockWalk) walk = block_walk_new();
    follow(&walk, caller, stretch->nodes, stretch->site + 1, NULL);
    block_walk_run(&walk, LLVMGetFirstInstruction(caller->blocks[splicer->site]), splicer->call);
    for (unsigned i = 0; i < LLVMCountParams(callee->function); i++)
        block_walk_equate(&walk, LLVMGetParam(callee->function, i), LLVMGetOperand(splicer->call, i));
    walk.writes += !enters(callee, route);
    if (!follow(&walk, callee, nodes_of(route), route->nodes->len, NULL))
        return false;
    if (!returns(callee, route))
        return true;
    LLVMValueRef end = body_terminator(callee, last_node(route));
    block_walk_run(&walk, LLVMGetFirstInstruction(LLVMGetInstructionParent(end)), end);
    if (LLVMGetNumOperands(end))
        block_walk_equate(&walk, splicer->call, LLVMGetOperand(end, 0));
    return follow(&walk, caller, stretch->nodes + stretch->site, stretch->count - stretch->site,
                  LLVMGetNextInstruction(splicer->call));
}

/* The sum of some counts, over the routes that enter or do not, and return or do not. */
static double sum_of(const Body *callee, const double *counts, bool is_entering, bool is_returning)
{
    double sum = 0;
    for (guint i = 0; i < callee->routes->len; i++)
        if (enters(callee, route_at(callee, i)) == is_entering && returns(callee, route_at(callee, i)) == is_returning)
            sum += counts ? counts[i] : route_at(callee, i)->count;
    return sum;
}

/* By the callee's route: its count, or 0 if the stretch rules it out. */
static const double *possible_counts(const Splicer *splicer, const Stretch *stretch)
{
    const Body *callee = splicer->callee;
    g_autoptr(GBytes) key = g_bytes_new(stretch, sizeof *stretch);
    double *counts = g_hash_table_lookup(splicer->counts, key);
    if (counts)
        return counts;
    if (g_hash_table_size(splicer->counts) >= MOST_STRETCHES && stretch->count > 1)
        return possible_counts(splicer, &(Stretch){{splicer->site}, 0, 1});
    counts = g_new(double, callee->routes->len);
    for (guint i = 0; i < callee->routes->len; i++)
        counts[i] = is_possible(splicer, stretch, route_at(callee, i)) ? route_at(callee, i)->count : 0;
    /* No loop is entered if no way out of one is left. */
    const bool has_way_out = sum_of(callee, counts, false, true) > 0;
    for (guint i = 0; !has_way_out && i < callee->routes->len; i++)
        counts[i] = returns(callee, route_at(callee, i)) ? counts[i] : 0;
    /* The profile misleads if nothing is left. */
    const bool is_empty = sum_of(callee, counts, true, true) + sum_of(callee, counts, true, false) <= 0;
    for (guint i = 0; is_empty && i < callee->routes->len; i++)
        counts[i] = route_at(callee, i)->count;
    g_hash_table_insert(splicer->counts, g_steal_pointer(&key), counts);
    return counts;
}

/* Adds a route of the callee's, between whichever sides of the caller's it reaches. */
static void add_spliced(const Splicer *splicer, const ProfileRoute *outer, guint site, const ProfileRoute *inner,
                        double count)
{
    if (count <= 0)
        return;
    const Body *callee = splicer->callee;
    const NodeId offset = splicer->caller->graph->node_count, after = offset + callee->graph->node_count;
    GArray *nodes = routes_add(splicer->context->routes, count, enters(callee, inner) && outer->is_first)->nodes;
    if (enters(callee, inner))
        g_array_append_vals(nodes, nodes_of(outer), site + 1);
    for (guint i = 0; i < inner->nodes->len; i++)
        g_array_append_vals(nodes, &(NodeId){offset + nodes_of(inner)[i]}, 1);
    if (returns(callee, inner))
        g_array_append_vals(g_array_append_val(nodes, after), nodes_of(outer) + site + 1, outer->nodes->len - site - 1);
}

static void splice(Splicer *splicer, const ProfileRoute *outer, guint site)
{
    const Body *callee = splicer->callee;
    const guint start = site - MIN(site, BLOCKS_BEFORE);
    Stretch stretch = {{0}, site - start, MIN(outer->nodes->len, site + 1 + BLOCKS_AFTER) - start};
    memcpy(stretch.nodes, nodes_of(outer) + start, stretch.count * sizeof *stretch.nodes);
    const double *counts = possible_counts(splicer, &stretch);
    const double looping = sum_of(callee, counts, true, false), entries = looping + sum_of(callee, counts, true, true);
    const double scale = outer->count / entries, leaving = sum_of(callee, counts, false, true);
    for (guint i = 0; i < callee->routes->len; i++) {
        if (enters(callee, route_at(callee, i)))
            add_spliced(splicer, outer, site, route_at(callee, i), scale * counts[i]);
        else if (returns(callee, route_at(callee, i)) && leaving > 0)
            add_spliced(splicer, outer, site, route_at(callee, i), scale * looping * counts[i] / leaving);
    }
    splicer->own_looping += scale * looping;
    splicer->context->ruled_out +=
        outer->count / splicer->caller->runs[splicer->site] * (1 - entries / splicer->entries);
}

static bool stays_inside(const Body *callee, const ProfileRoute *route)
{
    return route->edges->len && !enters(callee, route) && !returns(callee, route);
}

/* Each loop keeps its usual number of turns, among the paths that the arguments leave it. */
static void add_turns(const Splicer *splicer)
{
    const Body *callee = splicer->callee;
    const double *counts = possible_counts(splicer, &(Stretch){{splicer->site}, 0, 1});
    g_autofree double *usual = g_new0(double, callee->graph->node_count),
                      *possible = g_new0(double, callee->graph->node_count);
    for (guint i = 0; i < callee->routes->len; i++) {
        const ProfileRoute *route = route_at(callee, i);
        usual[*nodes_of(route)] += stays_inside(callee, route) ? route->count : 0;
        possible[*nodes_of(route)] += stays_inside(callee, route) ? counts[i] : 0;
    }
    double all = 0, left = 0;
    for (guint i = 0; splicer->own_looping > 0 && i < callee->routes->len; i++) {
        const ProfileRoute *route = route_at(callee, i);
        const NodeId first = *nodes_of(route);
        if (!stays_inside(callee, route))
            continue;
        all += route->count;
        left += counts[i];
        if (counts[i] > 0)
            add_spliced(splicer, NULL, 0, route,
                        splicer->own_looping / splicer->looping * usual[first] * counts[i] / possible[first]);
    }
    splicer->context->ruled_out = MAX(splicer->context->ruled_out, all > 0 ? 1 - left / all : 0);
}

CallContext call_context_of(const Body *caller, LLVMValueRef call, const Body *callee)
{
    CallContext context = {routes_new(), 0};
    g_autoptr(GHashTable) counts =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    const double looping = sum_of(callee, NULL, true, false), entries = looping + sum_of(callee, NULL, true, true);
    Splicer splicer = {caller, callee, call, body_node_of(caller, call), counts, entries, looping, 0, &context};
    for (guint i = 0; entries > 0 && i < caller->routes->len; i++) {
        const ProfileRoute *route = route_at(caller, i);
        guint site = 0;
        while (site < blocks_run(caller, route) && nodes_of(route)[site] != splicer.site)
            site++;
        if (site < blocks_run(caller, route))
            splice(&splicer, route, site);
        else
            g_array_append_vals(routes_add(context.routes, route->count, route->is_first)->nodes, nodes_of(route),
                                route->nodes->len);
    }
    add_turns(&splicer);
    return context;
}
