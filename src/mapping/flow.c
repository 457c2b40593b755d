#include "mapping/flow.h"

#include "graph/dominators.h"

/* The flow is explored again each time that `forgetful` or `unskipped` has to grow. That is rare. */
typedef struct {
    const BlockGraph *blocks;
    GHashTable *forgetful; /* Sets of blocks. These have one state, in which nothing is known. */
    GHashTable *unskipped; /* These keep their hidden branch, since its arms hold a back edge. */

    Flow *flow;
    GHashTable *states;
} FlowSearch;

static guint state_hash(const void *key)
{
    const FlowState *state = key;
    return g_direct_hash(state->block) * 31 + g_direct_hash(state->known.destination) + (guint)state->known.phi_value;
}

static gboolean state_equal(const void *left, const void *right)
{
    const FlowState *first = left, *second = right;
    return first->block == second->block && !memcmp(&first->known, &second->known, sizeof first->known);
}

static void state_free(FlowState *state)
{
    g_array_unref(state->exits);
    g_clear_pointer(&state->skipped, g_array_unref);
    g_free(state);
}

static FlowState *state_at(const FlowSearch *explorer, NodeId id)
{
    return explorer->flow->states->pdata[id];
}

static NodeId find_state(FlowSearch *explorer, CompilerBlock block, Knowledge known)
{
    const FlowState key = {.block = block,
                           .known = g_hash_table_contains(explorer->forgetful, block) ? (Knowledge){0} : known};
    FlowState *state = g_hash_table_lookup(explorer->states, &key);
    if (!state) {
        state = g_memdup2(&key, sizeof key);
        state->id = explorer->flow->states->len;
        state->exits = g_array_new(false, false, sizeof(Exit));
        g_ptr_array_add(explorer->flow->states, state);
        g_hash_table_add(explorer->states, state);
    }
    return state->id;
}

static void add_exits(FlowSearch *explorer, FlowState *state)
{
    const BlockGraph *blocks = explorer->blocks;
    if (blocks->returns(blocks->context, state->block)) {
        state->kind = FLOW_RETURN;
        return;
    }
    g_autoptr(GArray) ways = blocks->ways_out(state->block);
    const bool is_decision = g_hash_table_contains(blocks->decisions, state->block);
    CompilerBlock settled = blocks->settled_successor(blocks->context, state->known, state->block);
    for (guint i = 0; i < ways->len; i++) {
        const BlockEdge edge = g_array_index(ways, BlockEdge, i);
        if (settled && edge.to != settled)
            continue;
        const Exit exit = {
            edge, find_state(explorer, edge.to, blocks->known_across(blocks->context, state->known, edge)), false};
        g_array_append_val(state->exits, exit);
        state->outcome = i;
    }
    if (!state->exits->len)
        state->kind = FLOW_DEAD_END;
    else if (is_decision)
        state->kind = settled ? FLOW_IMPLIED : FLOW_DECISION;
    else
        state->kind = state->exits->len > 1 ? FLOW_HIDDEN : FLOW_ON;
}

static bool is_visible(const FlowSearch *explorer, const FlowState *state)
{
    return state->kind == FLOW_RETURN || g_hash_table_contains(explorer->blocks->visible, state->block) ||
           g_hash_table_contains(explorer->unskipped, state->block);
}

/* With `cut_short`, visible states lead only to one more node, which stands for all that lies beyond them. */
static Graph *graph_of_states(const FlowSearch *explorer, bool cut_short)
{
    const NodeId beyond = explorer->flow->states->len;
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    for (NodeId id = 0; id < beyond; id++) {
        const FlowState *state = state_at(explorer, id);
        const bool stops = cut_short && is_visible(explorer, state);
        for (guint i = 0; i < (stops ? 1 : state->exits->len); i++) {
            const Edge edge = {id, stops ? beyond : g_array_index(state->exits, Exit, i).to};
            g_array_append_val(edges, edge);
        }
    }
    return graph_new(beyond + 1, (const Edge *)edges->data, edges->len);
}

static GArray *states_between(const FlowSearch *explorer, FlowState *branch, NodeId meeting)
{
    GArray *between = g_array_new(false, false, sizeof(NodeId));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const FlowState *state = branch;
    for (guint next = 0; state;
         state = next < between->len ? state_at(explorer, g_array_index(between, NodeId, next++)) : NULL) {
        for (guint i = 0; i < state->exits->len; i++) {
            const NodeId to = g_array_index(state->exits, Exit, i).to;
            branch->repeats |= to == branch->id;
            if (to != meeting && to != branch->id && g_hash_table_add(seen, GUINT_TO_POINTER(to)))
                g_array_append_val(between, to);
        }
    }
    return between;
}

/* Arms that lead nowhere, such as a sanitizer's, have no postdominator and so do not keep the others from meeting. */
static void skip_hidden_branches(FlowSearch *explorer)
{
    const NodeId beyond = explorer->flow->states->len;
    g_autoptr(Dominators) postdominators = NULL;
    g_autoptr(GArray) skips = g_array_new(false, false, sizeof(Edge));
    for (NodeId id = 0; id < beyond; id++) {
        FlowState *state = state_at(explorer, id);
        if (state->kind != FLOW_HIDDEN || g_hash_table_contains(explorer->unskipped, state->block))
            continue;
        if (!postdominators) {
            g_autoptr(Graph) graph = graph_of_states(explorer, true);
            g_autoptr(Graph) reversed = graph_reversed(graph);
            postdominators = dominators_new(reversed, beyond);
        }
        Edge skip = {id, NO_NODE};
        for (guint i = 0; i < state->exits->len; i++)
            skip.to = dominators_meet(postdominators, skip.to, g_array_index(state->exits, Exit, i).to);
        if (skip.to < beyond) {
            state->skipped = states_between(explorer, state, skip.to);
            g_array_append_val(skips, skip);
        }
    }
    for (guint i = 0; i < skips->len; i++) {
        const Edge skip = g_array_index(skips, Edge, i);
        FlowState *state = state_at(explorer, skip.from);
        state->kind = FLOW_SKIPS;
        state->is_repeated |= state->repeats;
        for (guint j = 0; state->repeats && j < state->skipped->len; j++)
            state_at(explorer, g_array_index(state->skipped, NodeId, j))->is_repeated = true;
        g_array_set_size(state->exits, 1);
        g_array_index(state->exits, Exit, 0) = (Exit){{state->block, NULL}, skip.to, false};
    }
}

static bool leaves_by(const FlowSearch *explorer, const FlowState *state, GHashTable *edges)
{
    g_autoptr(GArray) ways = explorer->blocks->ways_out(state->block);
    for (guint i = 0; i < ways->len; i++)
        if (g_hash_table_contains(edges, &g_array_index(ways, BlockEdge, i)))
            return true;
    return false;
}

/* A back edge gets a probe, so every use of it ends a path, and none may be skipped. Returns whether that holds. */
static bool mark_back_edges(FlowSearch *explorer, const Graph *graph, GHashTable *loop_heads)
{
    g_autoptr(GHashTable) back_edges = g_hash_table_new(block_edge_hash, block_edge_equal);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++) {
        const NodeId from = graph->edges[edge].from;
        Exit *exit = &g_array_index(state_at(explorer, from)->exits, Exit, edge - graph->first_edge[from]);
        if (explorer->flow->search->retreating[edge]) {
            g_hash_table_add(back_edges, &exit->edge);
            g_hash_table_add(loop_heads, state_at(explorer, exit->to)->block);
        }
    }
    bool sound = true;
    const GArray *reached = explorer->flow->search->postorder;
    for (guint i = 0; i < reached->len && g_hash_table_size(back_edges); i++) {
        const FlowState *state = state_at(explorer, g_array_index(reached, NodeId, i));
        for (guint j = 0; j < state->exits->len; j++) {
            Exit *exit = &g_array_index(state->exits, Exit, j);
            exit->is_back_edge = g_hash_table_contains(back_edges, &exit->edge);
        }
        if (state->kind != FLOW_SKIPS)
            continue;
        bool skips_one = g_array_index(state->exits, Exit, 0).is_back_edge || leaves_by(explorer, state, back_edges);
        for (guint j = 0; j < state->skipped->len; j++)
            skips_one |= leaves_by(explorer, state_at(explorer, g_array_index(state->skipped, NodeId, j)), back_edges);
        if (skips_one)
            g_hash_table_add(explorer->unskipped, state->block);
        sound &= !skips_one;
    }
    return sound;
}

/* Returns whether each block that starts paths or chooses between them has only one state. */
static bool check_single_states(FlowSearch *explorer, GHashTable *loop_heads)
{
    g_autoptr(GHashTable) first_states = g_hash_table_new(NULL, NULL);
    bool sound = true;
    for (NodeId id = 0; id < explorer->flow->states->len; id++) {
        FlowState *state = state_at(explorer, id);
        const FlowState *first = g_hash_table_lookup(first_states, state->block);
        if (!first) {
            g_hash_table_insert(first_states, state->block, state);
            continue;
        }
        const bool chooses = state->kind == FLOW_DECISION || state->kind == FLOW_HIDDEN || state->kind == FLOW_RETURN ||
                             first->kind == FLOW_DECISION || first->kind == FLOW_HIDDEN;
        if (chooses || g_hash_table_contains(loop_heads, state->block) ||
            g_hash_table_contains(explorer->blocks->with_cuts, state->block)) {
            g_hash_table_add(explorer->forgetful, state->block);
            sound = false;
        }
    }
    return sound;
}

/* Returns null if it has learnt something that calls for another try. */
static Flow *explore(FlowSearch *explorer)
{
    g_autoptr(Flow) flow = explorer->flow = g_new0(Flow, 1);
    flow->states = g_ptr_array_new_with_free_func((GDestroyNotify)state_free);
    flow->roots = g_array_new(false, false, sizeof(NodeId));
    g_hash_table_remove_all(explorer->states);
    for (guint i = 0; i < explorer->blocks->roots->len; i++) {
        const NodeId root = find_state(explorer, explorer->blocks->roots->pdata[i], (Knowledge){0});
        g_array_append_val(flow->roots, root);
    }
    for (NodeId id = 0; id < flow->states->len; id++)
        add_exits(explorer, state_at(explorer, id));
    skip_hidden_branches(explorer);

    g_autoptr(Graph) graph = graph_of_states(explorer, false);
    g_autoptr(GHashTable) loop_heads = g_hash_table_new(NULL, NULL);
    flow->search = search_new(graph, (const NodeId *)flow->roots->data, flow->roots->len);
    const bool keeps_back_edges = mark_back_edges(explorer, graph, loop_heads);
    return check_single_states(explorer, loop_heads) && keeps_back_edges ? g_steal_pointer(&flow) : NULL;
}

Flow *flow_new(const BlockGraph *blocks)
{
    g_autoptr(GHashTable) forgetful = g_hash_table_new(NULL, NULL), unskipped = g_hash_table_new(NULL, NULL),
                          states = g_hash_table_new(state_hash, state_equal);
    FlowSearch explorer = {.blocks = blocks, .forgetful = forgetful, .unskipped = unskipped, .states = states};
    Flow *flow = NULL;
    while (!flow)
        flow = explore(&explorer);
    return flow;
}

void flow_free(Flow *flow)
{
    g_ptr_array_unref(flow->states);
    g_array_unref(flow->roots);
    search_free(flow->search);
    g_free(flow);
}
