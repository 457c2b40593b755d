#include "llvm/optimize/regions.h"

#include "graph/unfolding.h"
#include "llvm/optimize/prices.h"
#include "llvm/shim/transforms.h"

enum { LONGEST_HISTORY = 16, MOST_SOURCES = 64 };

/* As in LLVM's folding of branches to selects. */
enum { DEAREST_SELECTED = 4 };

static bool can_be_guarded(LLVMValueRef instruction)
{
    const bool is_store = LLVMIsAStoreInst(instruction);
    if ((!is_store && !LLVMIsALoadInst(instruction)) || is_shared_access(instruction))
        return false;
    LLVMTypeRef type = LLVMTypeOf(is_store ? LLVMGetOperand(instruction, 0) : instruction);
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    const bool fits_word = kind == LLVMIntegerTypeKind
                               ? LLVMGetIntTypeWidth(type) <= 64
                               : kind == LLVMPointerTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    return fits_word && LLVMGetAlignment(instruction) <= sizeof(uint64_t) &&
           !LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(instruction, is_store)));
}

bool needs_guard(LLVMValueRef instruction)
{
    return !LLVMIsAPHINode(instruction) && !LLVMIsABranchInst(instruction) && !shim_is_speculable(instruction);
}

static void add_block(const Body *body, BranchRegion *region, NodeId node)
{
    region->blocks[region->count++] = node;
    region->price += price_of_block(body->blocks[node]);
    for (EACH_INSTRUCTION(instruction, body->blocks[node])) {
        if (!needs_guard(instruction))
            continue;
        if (can_be_guarded(instruction))
            region->guarded++;
        else
            region->obstacle =
                is_call(instruction) ? "an arm makes a call" : "an arm could trap, or be seen by a thread";
    }
}

static bool is_within(const BranchRegion *region, NodeId node)
{
    for (unsigned i = 0; i < region->count; i++)
        if (region->blocks[i] == node)
            return true;
    return node == region->head;
}

/* Sets the join to the first block that the region leads to. Returns how many there are, up to 2; 0 for a loop. */
static unsigned find_exits(const Body *body, BranchRegion *region)
{
    NodeId first = NO_NODE, last = 0;
    for (unsigned i = 0; i <= region->count; i++) {
        const NodeId node = i < region->count ? region->blocks[i] : region->head;
        for (EdgeId id = body->graph->first_edge[node]; id < body->graph->first_edge[node + 1]; id++) {
            const Edge edge = body->graph->edges[id];
            if (edge_goes_back(edge))
                return 0;
            first = is_within(region, edge.to) ? first : MIN(first, edge.to);
            last = is_within(region, edge.to) ? last : MAX(last, edge.to);
        }
    }
    region->join = first;
    return first == last ? 1 : 2;
}

static bool has_no_other_way_in(const Body *body, const BranchRegion *region, NodeId node)
{
    for (EdgeId edge = body->reversed->first_edge[node]; edge < body->reversed->first_edge[node + 1]; edge++)
        if (!is_within(region, body->reversed->edges[edge].to))
            return false;
    return !block_has_address(body->blocks[node]);
}

bool region_find(const Body *body, NodeId head, BranchRegion *region)
{
    *region = (BranchRegion){.head = head};
    if (!LLVMIsABranchInst(body_terminator(body, head)) || graph_out_degree(body->graph, head) != 2)
        return false;
    for (unsigned exits = find_exits(body, region); exits != 1; exits = find_exits(body, region)) {
        if (!exits || region->count == MOST_REGION_BLOCKS || !LLVMIsABranchInst(body_terminator(body, region->join)) ||
            !has_no_other_way_in(body, region, region->join))
            return false;
        add_block(body, region, region->join);
    }
    return true;
}

/* The values within a loop that one is made from, itself first. */
static GPtrArray *sources_of(const Body *body, const bool *loop, LLVMValueRef value)
{
    GPtrArray *sources = g_ptr_array_new();
    g_ptr_array_add(sources, value);
    for (guint i = 0; i < MIN(sources->len, MOST_SOURCES); i++) {
        const NodeId node = body_node_of(body, sources->pdata[i]);
        if (node == NO_NODE || !loop[node])
            g_ptr_array_remove_index(sources, i--);
        else
            for (int j = 0; j < LLVMGetNumOperands(sources->pdata[i]); j++)
                if (!g_ptr_array_find(sources, LLVMGetOperand(sources->pdata[i], (unsigned)j), NULL))
                    g_ptr_array_add(sources, LLVMGetOperand(sources->pdata[i], (unsigned)j));
    }
    g_ptr_array_set_size(sources, (gint)MIN(sources->len, MOST_SOURCES));
    return sources;
}

static bool changes_each_turn(const Body *body, const bool *loop, LLVMValueRef value)
{
    g_autoptr(GPtrArray) sources = sources_of(body, loop, value);
    for (guint i = 0; i < sources->len; i++)
        if (LLVMIsAPHINode(sources->pdata[i]) || is_real_call(sources->pdata[i]))
            return true;
    return false;
}

bool branch_follows_data(const Body *body, NodeId node)
{
    g_autofree bool *loop = body_loop_around(body, node);
    if (!loop)
        return true;
    g_autoptr(GPtrArray) sources = sources_of(body, loop, LLVMGetCondition(body_terminator(body, node)));
    for (guint i = 0; i < sources->len; i++) {
        const LLVMOpcode opcode = opcode_of(sources->pdata[i]);
        const bool scatters = opcode == LLVMLoad || opcode == LLVMMul || opcode == LLVMXor || opcode == LLVMLShr;
        if (is_real_call(sources->pdata[i]) || (scatters && changes_each_turn(body, loop, sources->pdata[i])))
            return true;
    }
    return false;
}

double branch_surprises(const Body *body, NodeId node)
{
    g_auto(PairTable) numbers = {0}; /* By the hash of a history, from 1. */
    g_autoptr(GArray) counts = g_array_new(false, true, sizeof(double[2]));
    for (guint i = 0; i < body->routes->len; i++) {
        const ProfileRoute *route = &g_array_index(body->routes, ProfileRoute, i);
        const EdgeId *edges = (const EdgeId *)route->edges->data;
        for (guint at = 0; at < route->edges->len; at++) {
            if (body->graph->edges[edges[at]].from != node)
                continue;
            uint64_t history = 0;
            for (guint j = at - MIN(at, LONGEST_HISTORY); j < at; j++)
                history = history * 1000003 + edges[j] + 1;
            uint64_t *number = pair_table_at(&numbers, 1, history);
            *number = *number ? *number : g_array_set_size(counts, counts->len + 1)->len;
            ((double *)counts->data)[2 * (*number - 1) + edges[at] - body->graph->first_edge[node]] += route->count;
        }
    }
    double surprises = 0;
    for (size_t i = 0; i < counts->len; i++)
        surprises += MIN(((double *)counts->data)[2 * i], ((double *)counts->data)[2 * i + 1]);
    return surprises;
}

bool region_find_selects(const Body *body, NodeId head, BranchRegion *region)
{
    return region_find(body, head, region) && !region->obstacle && !region->guarded &&
           region->price <= DEAREST_SELECTED;
}
