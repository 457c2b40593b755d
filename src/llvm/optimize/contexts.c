#include "llvm/optimize/contexts.h"

#include "graph/unfolding.h"
#include "llvm/optimize/walks.h"

/* How far a route is followed on each side of the call, and how many different windows are. */
enum { BLOCKS_BEFORE = 8, BLOCKS_AFTER = 4, MOST_WINDOWS = 16 };

/* What a route of the callee's is to a call. One that has loops is run as a first, some inner and a last route. */
typedef enum { ROLE_WHOLE, ROLE_NO_RETURN, ROLE_FIRST, ROLE_INNER, ROLE_LAST, ROLE_NONE, ROLE_COUNT } RouteRole;

/* How often the callee's routes run. */
typedef struct {
    double by_role[ROLE_COUNT];
    double by_route[];
} RouteCounts;

typedef struct {
    const Body *caller, *callee;
    LLVMValueRef call;
    NodeId site;
    GHashTable *possible;     /* By the GBytes of a CallWindow: the RouteCounts that it leaves. */
    const RouteCounts *usual; /* Over all callers. */
    double own_firsts;        /* How many of this call's runs have begun with a ROLE_FIRST. */
    CallContext *context;
} Splicer;

/* The part of a caller's route that is near the call. It has no padding. */
typedef struct {
    NodeId nodes[BLOCKS_BEFORE + 1 + BLOCKS_AFTER];
    guint site, count;
} CallWindow;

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

static RouteRole role_of(const Body *body, const ProfileRoute *route)
{
    if (returns(body, route))
        return enters(body, route) ? ROLE_WHOLE : ROLE_LAST;
    if (!enters(body, route))
        return route->edges->len ? ROLE_INNER : ROLE_NONE;
    return graph_out_degree(body->graph, last_node(route)) ? ROLE_FIRST : ROLE_NO_RETURN;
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

static bool is_possible(const Splicer *splicer, const CallWindow *window, const ProfileRoute *route)
{
    const Body *caller = splicer->caller, *callee = splicer->callee;
    g_auto(BlockWalk) walk = block_walk_new();
    follow(&walk, caller, window->nodes, window->site + 1, NULL);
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
    return follow(&walk, caller, window->nodes + window->site, window->count - window->site,
                  LLVMGetNextInstruction(splicer->call));
}

/* With no window, all are possible. */
static RouteCounts *count_routes(const Splicer *splicer, const CallWindow *window)
{
    const Body *callee = splicer->callee;
    RouteCounts *counts = g_malloc0(sizeof *counts + callee->routes->len * sizeof *counts->by_route);
    for (guint i = 0; i < callee->routes->len; i++) {
        const ProfileRoute *route = route_at(callee, i);
        counts->by_route[i] = !window || is_possible(splicer, window, route) ? route->count : 0;
        counts->by_role[role_of(callee, route)] += counts->by_route[i];
    }
    return counts;
}

/* Of the calls that begin with a ROLE_FIRST. The others never come back. */
static double share_that_ends(const Splicer *splicer, const RouteCounts *counts)
{
    const double *usual = splicer->usual->by_role;
    return counts->by_role[ROLE_LAST] > 0 && usual[ROLE_FIRST] > 0 ? MIN(1, usual[ROLE_LAST] / usual[ROLE_FIRST]) : 0;
}

static double calls_that_return(const Splicer *splicer, const RouteCounts *counts)
{
    return counts->by_role[ROLE_WHOLE] + share_that_ends(splicer, counts) * counts->by_role[ROLE_FIRST];
}

static double calls_in_all(const RouteCounts *counts)
{
    return counts->by_role[ROLE_WHOLE] + counts->by_role[ROLE_NO_RETURN] + counts->by_role[ROLE_FIRST];
}

static const RouteCounts *possible_counts(const Splicer *splicer, const CallWindow *window)
{
    g_autoptr(GBytes) key = g_bytes_new(window, sizeof *window);
    RouteCounts *counts = g_hash_table_lookup(splicer->possible, key);
    if (!counts && g_hash_table_size(splicer->possible) >= MOST_WINDOWS && window->count > 1)
        return possible_counts(splicer, &(CallWindow){{splicer->site}, 0, 1});
    if (!counts) {
        counts = count_routes(splicer, window);
        g_hash_table_insert(splicer->possible, g_steal_pointer(&key), counts);
    }
    /* The profile misleads if no way back to the caller is left. */
    return calls_that_return(splicer, counts) > 0 ? counts : splicer->usual;
}

/* Adds a route of the callee's, after the first `before` nodes of the caller's and, if it returns, before the rest. */
static void add_spliced(const Splicer *splicer, const ProfileRoute *outer, guint before, const ProfileRoute *inner,
                        double count)
{
    if (count <= 0)
        return;
    const Body *callee = splicer->callee;
    const NodeId offset = splicer->caller->graph->node_count, after = offset + callee->graph->node_count;
    const RouteRole role = role_of(callee, inner);
    const bool is_led = role == ROLE_WHOLE || (role == ROLE_FIRST && splicer->usual->by_role[ROLE_LAST] > 0);
    GArray *nodes = routes_add(splicer->context->routes, count, is_led && outer->is_first)->nodes;
    /* The way to a call that never returned is a route of its own already. */
    if (enters(callee, inner))
        g_array_append_vals(nodes, is_led ? nodes_of(outer) : &splicer->site, is_led ? before : 1);
    for (guint i = 0; i < inner->nodes->len; i++)
        g_array_append_vals(nodes, &(NodeId){offset + nodes_of(inner)[i]}, 1);
    if (returns(callee, inner))
        g_array_append_vals(g_array_append_val(nodes, after), nodes_of(outer) + before, outer->nodes->len - before);
}

static void splice(Splicer *splicer, const ProfileRoute *outer, guint site)
{
    const Body *callee = splicer->callee;
    const guint start = site - MIN(site, BLOCKS_BEFORE);
    CallWindow window = {{0}, site - start, MIN(outer->nodes->len, site + 1 + BLOCKS_AFTER) - start};
    memcpy(window.nodes, nodes_of(outer) + start, window.count * sizeof *window.nodes);
    const RouteCounts *counts = possible_counts(splicer, &window);

    /* No loop is entered if all its ways out are ruled out. */
    const bool is_shut = splicer->usual->by_role[ROLE_LAST] > 0 && counts->by_role[ROLE_LAST] <= 0;
    const double scale = outer->count / calls_that_return(splicer, counts), firsts = counts->by_role[ROLE_FIRST];
    const double ends = share_that_ends(splicer, counts) * firsts;
    const double scales[ROLE_COUNT] = {[ROLE_WHOLE] = scale,
                                       [ROLE_NO_RETURN] = scale,
                                       [ROLE_FIRST] = is_shut ? 0 : scale,
                                       [ROLE_LAST] = ends > 0 ? scale * ends / counts->by_role[ROLE_LAST] : 0};
    for (guint i = 0; i < callee->routes->len; i++)
        add_spliced(splicer, outer, site + 1, route_at(callee, i),
                    scales[role_of(callee, route_at(callee, i))] * counts->by_route[i]);
    splicer->own_firsts += scales[ROLE_FIRST] * firsts;
    const double left = (calls_in_all(counts) - (is_shut ? firsts : 0)) / calls_in_all(splicer->usual);
    splicer->context->ruled_out += (1 - left) * outer->count / splicer->caller->runs[splicer->site];
}

/* Each loop keeps its usual number of turns, among the paths that the arguments leave it. */
static void add_turns(const Splicer *splicer)
{
    const Body *callee = splicer->callee;
    const RouteCounts *counts = possible_counts(splicer, &(CallWindow){{splicer->site}, 0, 1}), *usual = splicer->usual;
    g_autofree double *usual_from = g_new0(double, callee->graph->node_count),
                      *possible_from = g_new0(double, callee->graph->node_count);
    for (guint i = 0; i < callee->routes->len; i++) {
        const ProfileRoute *route = route_at(callee, i);
        usual_from[*nodes_of(route)] += role_of(callee, route) == ROLE_INNER ? route->count : 0;
        possible_from[*nodes_of(route)] += role_of(callee, route) == ROLE_INNER ? counts->by_route[i] : 0;
    }
    const double scale = splicer->own_firsts / usual->by_role[ROLE_FIRST];
    for (guint i = 0; i < callee->routes->len; i++) {
        const ProfileRoute *route = route_at(callee, i);
        if (role_of(callee, route) == ROLE_INNER && counts->by_route[i] > 0)
            add_spliced(splicer, NULL, 0, route,
                        scale * counts->by_route[i] * usual_from[*nodes_of(route)] / possible_from[*nodes_of(route)]);
    }
    splicer->context->ruled_out =
        MAX(splicer->context->ruled_out, 1 - counts->by_role[ROLE_INNER] / usual->by_role[ROLE_INNER]);
}

CallContext call_context_of(const Body *caller, LLVMValueRef call, const Body *callee)
{
    CallContext context = {routes_new(), 0};
    g_autoptr(GHashTable) possible =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    Splicer splicer = {caller, callee, call, body_node_of(caller, call), possible, .context = &context};
    g_autofree RouteCounts *usual = count_routes(&splicer, NULL);
    splicer.usual = usual;
    for (guint i = 0; calls_that_return(&splicer, usual) > 0 && i < caller->routes->len; i++) {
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
    if (splicer.own_firsts > 0 && usual->by_role[ROLE_INNER] > 0)
        add_turns(&splicer);
    return context;
}
