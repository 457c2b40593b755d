#include "model/machine/blocks.h"

/* The addresses at which an instruction may go on, but for the next one and a callee. */
static GArray *targets_of(const Routine *routine, uint32_t index, GArray *scratch)
{
    const Instruction *instruction = routine_instruction(routine, index);
    g_array_set_size(scratch, 0);
    if (instruction->transfer != TRANSFER_CONDITIONAL && instruction->transfer != TRANSFER_JUMP)
        return scratch;
    if (instruction->is_direct)
        return g_array_append_vals(scratch, &(uint64_t){instruction_target(instruction)}, 1);
    const GArray *table = routine_table(routine, index);
    return table ? g_array_append_vals(scratch, table->data, table->len) : scratch;
}

static void mark(const Routine *routine, const uint64_t *addresses, guint count, bool *is_target)
{
    for (guint i = 0; i < count; i++) {
        const uint32_t index = routine_find(routine, addresses[i]);
        if (index != NO_INSTRUCTION)
            is_target[index] = true;
    }
}

/* Returns, by block, whether it only fills a gap that nothing reaches. */
static bool *split(Blocks *blocks)
{
    const Routine *routine = blocks->routine;
    const uint32_t count = routine->instructions->len;
    g_autofree bool *is_target = g_new0(bool, count);
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(uint64_t));
    mark(routine, &routine->address, 1, is_target);
    mark(routine, (const uint64_t *)routine->entrances->data, routine->entrances->len, is_target);
    for (uint32_t i = 0; i < count; i++) {
        targets_of(routine, i, targets);
        mark(routine, (const uint64_t *)targets->data, targets->len, is_target);
    }

    bool *is_filler = g_new0(bool, count), filling = false;
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *before = i && routine_continues(routine, i - 1) ? routine_instruction(routine, i - 1) : NULL;
        const bool fills = routine_instruction(routine, i)->is_padding && !is_target[i] &&
                           (filling || !before || !instruction_goes_on(before));
        if (!before || is_target[i] || before->transfer != TRANSFER_NONE || before->is_system_call ||
            fills != filling) {
            is_filler[blocks->count] = fills;
            blocks->first[blocks->count++] = i;
        }
        filling = fills;
        blocks->of[i] = blocks->count - 1;
    }
    blocks->first[blocks->count] = count;
    return is_filler;
}

static NodeId block_at(const Blocks *blocks, uint64_t address)
{
    const uint32_t index = routine_find(blocks->routine, address);
    return index != NO_INSTRUCTION && blocks->first[blocks->of[index]] == index ? blocks->of[index] : blocks->exit;
}

/* `joined` is by node: the last one that was given an edge to it, plus one. */
static void join(GArray *edges, NodeId *joined, Edge edge)
{
    if (joined[edge.to] != edge.from + 1)
        g_array_append_val(edges, edge);
    joined[edge.to] = edge.from + 1;
}

static void add_edges(const Blocks *blocks, NodeId block, GArray *edges, NodeId *joined)
{
    const uint32_t index = blocks_last(blocks, block);
    const Instruction *last = routine_instruction(blocks->routine, index);
    g_autoptr(GArray) targets = targets_of(blocks->routine, index, g_array_new(false, false, sizeof(uint64_t)));
    for (guint i = 0; i < targets->len; i++)
        join(edges, joined, (Edge){block, block_at(blocks, g_array_index(targets, uint64_t, i))});
    if (last->transfer == TRANSFER_RETURN || (last->transfer == TRANSFER_JUMP && !targets->len))
        join(edges, joined, (Edge){block, blocks->exit});
    else if (last->transfer == TRANSFER_CONDITIONAL)
        join(edges, joined, (Edge){block, block_at(blocks, instruction_end(last))});
    else if (instruction_goes_on(last) && routine_continues(blocks->routine, index))
        join(edges, joined, (Edge){block, block + 1});
}

/* Code that no edge reaches must have some other way in. */
static void add_roots(const Blocks *blocks, const bool *is_filler, GArray *edges, NodeId *joined)
{
    const Routine *routine = blocks->routine;
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(NodeId));
    g_array_append_vals(roots, &(NodeId){block_at(blocks, routine->address)}, 1);
    for (guint i = 0; i < routine->entrances->len; i++)
        g_array_append_vals(roots, &(NodeId){block_at(blocks, g_array_index(routine->entrances, uint64_t, i))}, 1);
    const guint known = roots->len;
    for (NodeId block = 0; block < blocks->count; block++)
        if (!is_filler[block])
            g_array_append_val(roots, block);

    g_autoptr(Graph) graph = graph_new(blocks->root, (const Edge *)edges->data, edges->len);
    g_autoptr(Search) search = search_new(graph, (const NodeId *)roots->data, roots->len);
    for (guint i = 0; i < roots->len; i++) {
        const NodeId block = g_array_index(roots, NodeId, i);
        if (block != blocks->exit && (i < known || search->parent[block] == NO_NODE))
            join(edges, joined, (Edge){blocks->root, block});
    }
}

Blocks *blocks_new(const Routine *routine)
{
    const uint32_t count = routine->instructions->len;
    Blocks *blocks = g_new(Blocks, 1);
    *blocks = (Blocks){.routine = routine, .first = g_new(uint32_t, count + 1), .of = g_new(NodeId, count)};
    g_autofree bool *is_filler = split(blocks);
    blocks->exit = blocks->count;
    blocks->root = blocks->count + 1;

    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    g_autofree NodeId *joined = g_new0(NodeId, blocks->root);
    for (NodeId block = 0; block < blocks->count; block++)
        if (!is_filler[block])
            add_edges(blocks, block, edges, joined);
    add_roots(blocks, is_filler, edges, joined);
    blocks->graph = graph_new(blocks->root + 1, (const Edge *)edges->data, edges->len);
    return blocks;
}

void blocks_free(Blocks *blocks)
{
    g_free(blocks->first);
    g_free(blocks->of);
    graph_free(blocks->graph);
    g_free(blocks);
}

EdgeId blocks_edge_to(const Blocks *blocks, NodeId block, uint64_t address)
{
    const NodeId target = block_at(blocks, address);
    for (EdgeId edge = blocks->graph->first_edge[block]; edge < blocks->graph->first_edge[block + 1]; edge++)
        if (blocks->graph->edges[edge].to == target)
            return edge;
    return NO_EDGE;
}

EdgeId *blocks_only_ways_in(const Blocks *blocks, const Dominators *dominators)
{
    const Graph *graph = blocks->graph;
    EdgeId *ways = g_new(EdgeId, graph->node_count);
    g_autofree uint32_t *counts = g_new0(uint32_t, graph->node_count);
    memset(ways, UINT8_MAX, graph->node_count * sizeof *ways);
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        if (dominators_meet(dominators, edge.from, edge.to) != edge.to)
            ways[edge.to] = counts[edge.to]++ ? NO_EDGE : id;
    }
    return ways;
}
