#include "llvm/optimize/copying.h"

#include "llvm/optimize/prices.h"
#include "llvm/optimize/regions.h"
#include "llvm/shim/transforms.h"

/* As in LLVM's jump threading. */
enum { LARGEST_THREADED = 6 };

#define LEAST_WARMTH 0.01

/* Shares of the program's work. A loop with several entries loses LLVM's loop passes. */
#define LEAST_SAVING 0.001
#define LEAST_SAVING_FOR_AN_INSTRUCTION 0.00002
#define LEAST_SAVING_IF_IRREDUCIBLE 0.05

static bool can_be_copied(LLVMBasicBlockRef block)
{
    for (EACH_INSTRUCTION(instruction, block)) {
        const LLVMOpcode opcode = opcode_of(instruction);
        if (opcode == LLVMLandingPad || opcode == LLVMIndirectBr || opcode == LLVMAlloca ||
            LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMTokenTypeKind)
            return false;
        /* Assembly may define a label. */
        if (is_inline_assembly(instruction))
            return false;
        if (is_call(instruction) &&
            (shim_call_has(instruction, "noduplicate") || shim_call_has(instruction, "convergent")))
            return false;
    }
    return true;
}

bool may_lead_to_copy(const Body *body, EdgeId edge, double runs)
{
    const LLVMOpcode opcode = opcode_of(body_terminator(body, body->graph->edges[edge].from));
    return body->flows[edge] >= LEAST_WARMTH * runs && opcode != LLVMIndirectBr && opcode != LLVMCallBr &&
           can_be_copied(body->blocks[body->graph->edges[edge].to]);
}

double unfolding_settle(const Body *body, Unfolding *unfolding)
{
    if (unfolding->versions->len == body->graph->node_count)
        return 0;
    for (int round = 0; round < 2; round++) {
        unfolding_measure(unfolding, body->routes, NULL);
        unfolding_fold_back(unfolding);
    }
    unfolding_measure(unfolding, body->routes, NULL);
    return unfolding_saving(unfolding);
}

static NodeId version_at_join(const Unfolding *unfolding, NodeId version, NodeId join)
{
    while (unfolding_version(unfolding, version)->node != join) {
        EdgeId edge = unfolding->graph->first_edge[unfolding_version(unfolding, version)->node];
        edge += unfolding_way(unfolding, version, edge)->to == NO_NODE;
        version = unfolding_way(unfolding, version, edge)->to;
    }
    return version;
}

/* LLVM would have made selects of a small branch, but cannot once its arms no longer meet. */
static double price_of_lost_selects(const Body *body, const Unfolding *unfolding)
{
    double price = 0;
    for (NodeId id = 0; id < unfolding->versions->len; id++) {
        const BlockVersion *version = unfolding_version(unfolding, id);
        BranchRegion region;
        if (version->runs <= 0 || !region_find_selects(body, version->node, &region))
            continue;
        const RouteStep *ways = unfolding_way(unfolding, id, body->graph->first_edge[version->node]);
        if (ways[0].to != NO_NODE && ways[1].to != NO_NODE &&
            version_at_join(unfolding, ways[0].to, region.join) !=
                version_at_join(unfolding, ways[1].to, region.join) &&
            branch_follows_data(body, version->node))
            price += PRICE_OF_DOUBT * MIN(ways[0].flow, ways[1].flow);
    }
    return price;
}

typedef struct {
    int64_t growth;
    bool copies_loop, is_irreducible;
} CodeSize;

static CodeSize extent_of(const Body *body, const Unfolding *unfolding)
{
    g_autoptr(Graph) graph = unfolding_graph(unfolding);
    g_autoptr(Search) search = search_new(graph, &(NodeId){0}, 1);
    CodeSize extent = {.is_irreducible = graph_is_irreducible(graph) && !graph_is_irreducible(body->graph)};
    for (NodeId id = 1; id < graph->node_count; id++) {
        const BlockVersion *version = unfolding_version(unfolding, id);
        const bool is_reached = search->parent[id] != NO_NODE;
        if (is_reached == !version->state)
            continue;
        extent.growth += (is_reached ? 1 : -1) * (int64_t)size_of_block(body->blocks[version->node]);
        extent.copies_loop |= is_reached && body_is_loop_head(body, version->node);
    }
    return extent;
}

static const char *objection_to(const Body *body, const Unfolding *unfolding, CodeSize extent, double saving)
{
    const double least = MAX(LEAST_SAVING, LEAST_SAVING_FOR_AN_INSTRUCTION * (double)extent.growth);
    if (saving < least)
        return "that is too little";
    if (saving - body->worth * price_of_lost_selects(body, unfolding) < least)
        return "a conditional move would become a branch";
    if (extent.is_irreducible && saving < LEAST_SAVING_IF_IRREDUCIBLE)
        return "a loop would get a second entry";
    return extent.growth > body->unit->budget ? "that is over the budget of --footpath-growth" : NULL;
}

bool unfolding_is_accepted(const Body *body, Unfolding *unfolding, Proposal proposal)
{
    const CodeSize extent = extent_of(body, unfolding);
    const double saving = body->worth * unfolding_saving(unfolding);
    const bool is_left = proposal.is_threading && extent.growth <= LARGEST_THREADED && !extent.copies_loop;
    const char *objection =
        is_left ? "LLVM's jump threading does that unaided" : objection_to(body, unfolding, extent, saving);
    remark(proposal.at, proposal.technique, !objection,
           "%s; a copy, which adds %d instruction%s, %s about %.2g%% of the program's work%s%s", proposal.solved,
           (int)MAX(extent.growth, 0), extent.growth == 1 ? "" : "s", objection ? "would save" : "saves",
           100 * MIN(saving, 0.99), objection ? ", but " : "", objection ? objection : "");
    body->unit->budget -= objection ? 0 : MAX(extent.growth, 0);
    return !objection;
}

static void point_terminator(const Body *body, const Unfolding *unfolding, NodeId version,
                             const LLVMBasicBlockRef *blocks)
{
    const NodeId node = unfolding_version(unfolding, version)->node;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(blocks[version]);
    NodeId open = NO_NODE;
    for (EdgeId edge = body->graph->first_edge[node]; open == NO_NODE && edge < body->graph->first_edge[node + 1];
         edge++)
        open = unfolding_way(unfolding, version, edge)->to;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
        const EdgeId edge = body_edge(body, node, body_node(body, LLVMGetSuccessor(terminator, i)));
        const NodeId to = unfolding_way(unfolding, version, edge)->to;
        LLVMSetSuccessor(terminator, i, blocks[to == NO_NODE ? open : to]);
    }
}

void unfolding_apply(Body *body, Unfolding *unfolding, Technique technique)
{
    g_autoptr(GArray) routes = routes_new();
    unfolding_measure(unfolding, body->routes, routes);
    g_autoptr(Graph) graph = unfolding_graph(unfolding);
    g_autoptr(Search) search = search_new(graph, &(NodeId){0}, 1);
    g_autofree LLVMBasicBlockRef *blocks = g_new0(LLVMBasicBlockRef, graph->node_count);
    Copier *copier = shim_copier_new(body->function);
    for (NodeId id = 0; id < graph->node_count; id++) {
        const NodeId node = unfolding_version(unfolding, id)->node;
        if (id != node && search->parent[id] == NO_NODE)
            continue;
        blocks[id] = id == node ? body->blocks[node] : shim_copy_block(copier, body->blocks[node]);
        g_hash_table_insert(body->origins, blocks[id], body_origin(body, node));
    }
    for (guint i = 0; i < search->postorder->len; i++)
        point_terminator(body, unfolding, g_array_index(search->postorder, NodeId, i), blocks);
    shim_copier_finish(copier);
    body_refresh(body, routes, blocks);
    body_verify(body, technique);
}
