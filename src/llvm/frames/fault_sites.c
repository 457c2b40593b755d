#include "llvm/frames/fault_sites.h"

#include "format/map/layout.h"
#include "llvm/emit/placeholders.h"
#include "llvm/frames/path_sums.h"

#include <llvm-c/DebugInfo.h>

typedef struct {
    uint64_t onward;   /* How many paths go on from the node, at most UINT64_MAX. */
    PathId prefix;     /* One that reaches it. */
    unsigned prefixes; /* How many do, at most 2. */
} NodePaths;

struct FaultSites {
    const SiteLocations *locations;
    const Unit *unit;
    GHashTable *frames; /* By instruction. */
    GHashTable *paths;  /* By Function, its NodePaths by node. */
};

FaultSites *fault_sites_new(const SiteLocations *locations, const Unit *unit)
{
    const FaultSites sites = {locations, unit, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                              g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return g_memdup2(&sites, sizeof sites);
}

void fault_sites_free(FaultSites *sites)
{
    g_hash_table_unref(sites->frames);
    g_hash_table_unref(sites->paths);
    g_free(sites);
}

const GArray *fault_sites_frames(const FaultSites *sites, LLVMValueRef instruction)
{
    return g_hash_table_lookup(sites->frames, instruction);
}

static NodePaths *count_paths(const Function *function)
{
    const Graph *graph = function->graph;
    const Numbering *numbering = function->numbering;
    NodePaths *nodes = g_new0(NodePaths, graph->node_count);
    for (guint i = 0; i < numbering->sources->len; i++) {
        const NodeId source = g_array_index(numbering->sources, NodeId, i);
        nodes[source] = (NodePaths){0, numbering->source_value[source], 1};
    }
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const NodePaths *from = &nodes[graph->edges[id].from];
        NodePaths *to = &nodes[graph->edges[id].to];
        *to = (NodePaths){0, from->prefix + numbering->edge_value[id], MIN(to->prefixes + from->prefixes, 2)};
    }
    for (NodeId node = graph->node_count; node--;) {
        nodes[node].onward = !graph_out_degree(graph, node);
        for (EdgeId id = graph->first_edge[node]; id < graph->first_edge[node + 1]; id++)
            if (!g_uint64_checked_add(&nodes[node].onward, nodes[node].onward, nodes[graph->edges[id].to].onward))
                nodes[node].onward = UINT64_MAX;
        if (function->steps[node].site < node)
            nodes[function->steps[node].site].prefixes = 2;
    }
    return nodes;
}

static NodePaths paths_at(const FaultSites *sites, SourceSite site)
{
    if (!g_hash_table_contains(sites->paths, site.function))
        g_hash_table_insert(sites->paths, (void *)site.function, count_paths(site.function));
    return ((const NodePaths *)g_hash_table_lookup(sites->paths, site.function))[site.site];
}

/* A count that has been taken out of a loop has no bundle. It stops a route too, and says nothing. */
static bool is_probe(LLVMValueRef instruction)
{
    unsigned first = 0;
    return is_call(instruction) &&
           (shim_get_bundle(instruction, &first) >= 0 || placeholder_of(instruction) == PLACEHOLDER_COUNT);
}

typedef struct {
    FaultSites *sites;
    const Ir *ir;
    GHashTable *first_probes; /* By block. */
    GHashTable *onward;       /* By block: the successor from which a probe is nearest. */
    OnwardRoute route;
    LLVMValueRef probe; /* At its end, or null. */
} SiteFinder;

static void find_routes(SiteFinder *finder, LLVMValueRef function)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (EACH_BLOCK(block, function)) {
        LLVMValueRef probe = LLVMGetFirstInstruction(block);
        while (probe && !is_probe(probe))
            probe = LLVMGetNextInstruction(probe);
        if (probe) {
            g_hash_table_insert(finder->first_probes, block, probe);
            g_ptr_array_add(queue, block);
        }
    }
    g_autoptr(GHashTable) predecessors = predecessors_in(function);
    for (guint head = 0; head < queue->len; head++) {
        const GPtrArray *before = g_hash_table_lookup(predecessors, queue->pdata[head]);
        for (guint i = 0; i < before->len; i++) {
            if (before->pdata[i] == queue->pdata[head] || g_hash_table_contains(finder->onward, before->pdata[i]))
                continue;
            g_hash_table_insert(finder->onward, before->pdata[i], queue->pdata[head]);
            if (!g_hash_table_contains(finder->first_probes, before->pdata[i]))
                g_ptr_array_add(queue, before->pdata[i]);
        }
    }
}

static void take_route_from(SiteFinder *finder, LLVMBasicBlockRef start)
{
    OnwardRoute *route = &finder->route;
    finder->probe = NULL;
    route->length = 0;
    for (LLVMBasicBlockRef block = g_hash_table_lookup(finder->onward, start);
         block && block != start && !finder->probe && route->length < LONGEST_ROUTE;
         block = g_hash_table_lookup(finder->onward, block)) {
        route->blocks[route->length++] = block;
        finder->probe = g_hash_table_lookup(finder->first_probes, block);
    }
}

/* What a probe says of one source frame: the path is `sum` plus `offset`, and has got to `site` or to its end. */
typedef struct {
    const Function *function;
    NodeId site;
    LLVMValueRef sum;
    uint64_t offset;
} Sighting;

static Sighting sighting_at(const SiteFinder *finder, const GArray *states, guint depth)
{
    const FrameState state = g_array_index(states, FrameState, depth);
    NodeId site = NO_NODE;
    const Function *function = frame_state_function(finder->sites->unit, state, &site);
    LLVMValueRef probe = finder->probe;
    const Placeholder kind = function && depth + 1 == states->len ? placeholder_of(probe) : PLACEHOLDER_NONE;
    if (kind == PLACEHOLDER_HASH)
        return (Sighting){function, NO_NODE, LLVMGetOperand(probe, HASH_PATH), 0};
    if (kind == PLACEHOLDER_COUNT && LLVMIsAConstantInt(LLVMGetOperand(probe, COUNT_FIRST)) &&
        LLVMGetOperand(probe, COUNT_AMOUNT) == ir_word(finder->ir, 1))
        return (Sighting){function, NO_NODE, LLVMGetOperand(probe, COUNT_SUM),
                          constant_operand(probe, COUNT_FIRST) - function->layout.counter_offset / sizeof(uint64_t)};
    return (Sighting){function, site, site == NO_NODE ? NULL : state.sum, state.offset};
}

static FaultFrame frame_at(const SiteFinder *finder, SourceSite site, const Sighting *sighting)
{
    const bool is_wide = layout_is_wide(site.function);
    const FrameState at = frame_state_at(site.function, site.site == NO_NODE ? 0 : site.site);
    const FaultFrame place = {at, at, false, is_wide};
    if (site.site == NO_NODE)
        return place;
    const NodePaths paths = paths_at(finder->sites, site);
    PathSum sum = {NULL, paths.prefix};
    if (paths.prefixes != 1) {
        if (!sighting || !sighting->sum ||
            !path_sum_ahead(finder->ir, &finder->route, sighting->sum, paths.onward, &sum))
            return place;
        sum.constant += sighting->offset;
    }
    return (FaultFrame){at, frame_state_on_path(site.function, site.site, sum.variable, sum.constant), true, is_wide};
}

/* The optimiser may have moved the instruction out of its function. The next probe then tells of other frames. */
static GArray *frames_at(const SiteFinder *finder, const GArray *sites)
{
    GArray *frames = g_array_sized_new(false, false, sizeof(FaultFrame), sites->len);
    g_autoptr(GArray) states = finder->probe ? frame_states_of(finder->probe) : NULL;
    bool agrees = states;
    for (guint depth = 0; depth < sites->len; depth++) {
        SourceSite site = g_array_index(sites, SourceSite, depth);
        const Sighting sighting =
            states && agrees && depth < states->len ? sighting_at(finder, states, depth) : (Sighting){0};
        agrees = sighting.function == site.function && (site.site == NO_NODE || sighting.site >= site.site);
        FaultFrame frame = frame_at(finder, site, agrees ? &sighting : NULL);
        /* The function has no path while an exception runs its destructors. */
        frame.has_path &= !states || (agrees && sighting.sum);
        g_array_append_val(frames, frame);
    }
    return frames;
}

static void give_site(const Ir *ir, LLVMValueRef instruction, const GArray *frames)
{
    g_autofree FrameState *states = g_new(FrameState, frames->len);
    for (guint i = 0; i < frames->len; i++) {
        if (!g_array_index(frames, FaultFrame, i).has_path)
            return;
        states[i] = g_array_index(frames, FaultFrame, i).state;
    }
    ir_before(ir, instruction);
    frame_states_attach(ir, placeholder_insert(ir, PLACEHOLDER_SITE, NULL, 0), states, frames->len);
}

static void add_block(SiteFinder *finder, LLVMBasicBlockRef block)
{
    take_route_from(finder, block);
    g_hash_table_remove_all(finder->route.later);
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(SourceSite));
    for (LLVMValueRef at = LLVMGetLastInstruction(block); at; at = LLVMGetPreviousInstruction(at)) {
        g_hash_table_add(finder->route.later, at);
        if (is_probe(at)) {
            finder->probe = at;
            finder->route.length = 0;
        } else if (may_fault(at) || becomes_call(at)) {
            finder->route.start = at;
            site_locations_find(finder->sites->locations, LLVMInstructionGetDebugLoc(at), g_array_set_size(sites, 0));
            g_autoptr(GArray) frames = sites->len ? frames_at(finder, sites) : NULL;
            if (frames && becomes_call(at))
                give_site(finder->ir, at, frames);
            else if (frames)
                g_hash_table_insert(finder->sites->frames, at, g_steal_pointer(&frames));
        }
    }
}

void fault_sites_add(FaultSites *sites, const Ir *ir, LLVMValueRef function)
{
    g_autoptr(GHashTable) first_probes = g_hash_table_new(NULL, NULL), onward = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    SiteFinder finder = {sites, ir, first_probes, onward, {.later = later}, NULL};
    find_routes(&finder, function);
    for (EACH_BLOCK(block, function))
        add_block(&finder, block);
}

const Function *fault_sites_function(const FaultSites *sites, LLVMValueRef function)
{
    return site_locations_function(sites->locations, function);
}
