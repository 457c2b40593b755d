#include "analysis/branches/routine_counts.h"

#include "graph/dominators.h"

RoutineCounts *routine_counts_new(const Routine *routine)
{
    RoutineCounts *routine_counts = g_new(RoutineCounts, 1);
    Blocks *blocks = blocks_new(routine);
    *routine_counts = (RoutineCounts){blocks, g_new0(uint64_t, routine->instructions->len),
                                      g_new0(uint64_t, blocks->graph->edge_count), routine->is_open};
    return routine_counts;
}

void routine_counts_free(RoutineCounts *routine_counts)
{
    if (!routine_counts)
        return;
    blocks_free(routine_counts->blocks);
    g_free(routine_counts->ran);
    g_free(routine_counts->flow);
    g_free(routine_counts);
}

static void add_flow(RoutineCounts *routine_counts, uint32_t index, uint64_t to, uint64_t times)
{
    const Blocks *blocks = routine_counts->blocks;
    const Transfer transfer = routine_instruction(blocks->routine, index)->transfer;
    if (transfer != TRANSFER_CONDITIONAL && transfer != TRANSFER_JUMP)
        return;
    const EdgeId edge = blocks_edge_to(blocks, blocks->of[index], to);
    const bool is_unforeseen = edge == NO_EDGE || (blocks->graph->edges[edge].to == blocks->exit &&
                                                   routine_find(blocks->routine, to) != NO_INSTRUCTION);
    routine_counts->is_open |= is_unforeseen;
    if (!is_unforeseen)
        routine_counts->flow[edge] += times;
}

void routine_counts_add(RoutineCounts *routine_counts, const FallThroughRange *range)
{
    for (uint32_t i = range->first; i <= range->last; i++) {
        routine_counts->ran[i] += range->times;
        if (i < range->last || range->is_finished)
            add_flow(routine_counts, i,
                     i < range->last ? instruction_end(routine_instruction(range->routine, i)) : range->to,
                     range->times);
    }
}

static bool raise_to_one(uint64_t *count)
{
    const bool was_zero = !*count;
    *count += was_zero;
    return was_zero;
}

void routine_counts_arrive(RoutineCounts *routine_counts, uint64_t address)
{
    const uint32_t index = routine_find(routine_counts->blocks->routine, address);
    if (index != NO_INSTRUCTION)
        raise_to_one(&routine_counts->ran[index]);
}

/* Returns whether any of the block ran. */
static bool fill_block(RoutineCounts *routine_counts, NodeId block, bool was_left)
{
    bool later_ran = was_left;
    for (uint32_t i = routine_counts->blocks->first[block + 1]; i-- > routine_counts->blocks->first[block];) {
        later_ran |= routine_counts->ran[i] != 0;
        if (later_ran)
            raise_to_one(&routine_counts->ran[i]);
    }
    return later_ran;
}

uint64_t routine_counts_infer(RoutineCounts *routine_counts)
{
    const Blocks *blocks = routine_counts->blocks;
    if (routine_counts->is_open)
        return 0;
    g_autoptr(Dominators) dominators = dominators_new(blocks->graph, blocks->root);
    g_autoptr(Search) search = search_new(blocks->graph, &blocks->root, 1);
    g_autofree EdgeId *ways = blocks_only_ways_in(blocks, dominators);
    g_autofree bool *was_left = g_new0(bool, blocks->graph->node_count);
    uint64_t outcomes = 0;
    for (guint i = 0; i < search->postorder->len; i++) {
        const NodeId block = g_array_index(search->postorder, NodeId, i), parent = dominators->parent[block];
        if (block >= blocks->count || !fill_block(routine_counts, block, was_left[block]))
            continue;
        was_left[parent] = true;
        if (ways[block] != NO_EDGE && raise_to_one(&routine_counts->flow[ways[block]]))
            outcomes += parent != blocks->root && graph_out_degree(blocks->graph, parent) > 1;
    }
    return outcomes;
}

/* What comes into a block by no other edge has come from a call, or from outside. */
static bool takes_the_rest(const Blocks *blocks, NodeId from)
{
    const Instruction *last =
        from == blocks->root ? NULL : routine_instruction(blocks->routine, blocks_last(blocks, from));
    return !last || last->transfer == TRANSFER_CALL || last->is_system_call;
}

void routine_counts_settle(RoutineCounts *routine_counts)
{
    const Blocks *blocks = routine_counts->blocks;
    const Graph *graph = blocks->graph;
    g_autofree uint64_t *entering = g_new0(uint64_t, graph->node_count);
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        if (takes_the_rest(blocks, edge.from))
            continue;
        if (graph_out_degree(graph, edge.from) == 1)
            routine_counts->flow[id] = routine_counts->ran[blocks_last(blocks, edge.from)];
        entering[edge.to] += routine_counts->flow[id];
    }
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        if (!takes_the_rest(blocks, edge.from))
            continue;
        const uint64_t ran = routine_counts->ran[blocks->first[edge.to]];
        uint64_t rest = ran - MIN(ran, entering[edge.to]);
        if (edge.from != blocks->root && graph->in_degree[edge.to] > 1)
            rest = MIN(rest, routine_counts->ran[blocks_last(blocks, edge.from)]);
        routine_counts->flow[id] = MAX(routine_counts->flow[id], rest);
        entering[edge.to] += routine_counts->flow[id];
    }
}
