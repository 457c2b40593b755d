/*
 * Each run of a line's instructions is a statement, and each conditional jump or jump table a decision. Samples do not
 * say how control came to every block that ran, so a block with several ways in begins with a hidden step, and the edge
 * that leaves that step has the block's own count.
 */
#include "analysis/branches/machine_map.h"

#include "base/intern.h"

#include <xxhash.h>

typedef struct {
    Edge edge;
    bool goes_to_block; /* `edge.to` is one whose first node is not known yet. */
    uint32_t cost;
    uint64_t count;
} CountedEdge;

typedef struct {
    const RoutineCounts *routine_counts;
    const Routine *routine;
    const Search *search;
    bool *is_cut; /* By block: before its decision. */
    GArray *steps, *links, *decisions;
    GArray *owners;          /* By node: its block. */
    NodeId *front, *restart; /* By block: its first node, and its STEP_LOOP_START. */
    uint64_t *looping;       /* By block: the flow on its back edges, plus one if it has any. */
    uint64_t *entering;      /* By block: the same for its edge from the root. */
    PairTable runs;          /* How many each line has had. */
    NodeId block, tail;      /* The block in hand, and its last node so far. */
} Mapper;

static NodeId add_step(Mapper *mapper, StepKind kind, Position at)
{
    const Step step = {.kind = kind, .at = at, .site = mapper->steps->len, .callee = intern("")};
    g_array_append_val(mapper->steps, step);
    g_array_append_val(mapper->owners, mapper->block);
    return step.site;
}

static Step *step_of(const Mapper *mapper, NodeId node)
{
    return &g_array_index(mapper->steps, Step, node);
}

static void link_to_block(Mapper *mapper, NodeId from, NodeId block, uint64_t count)
{
    g_array_append_vals(mapper->links, &(CountedEdge){{from, block}, true, 0, count}, 1);
}

/* Adds a step after the tail, at an instruction. */
static Step *chain(Mapper *mapper, StepKind kind, uint32_t index)
{
    const NodeId node = add_step(mapper, kind, routine_position(mapper->routine, index));
    if (mapper->tail != NO_NODE)
        g_array_append_vals(mapper->links,
                            &(CountedEdge){{mapper->tail, node}, false, 1, mapper->routine_counts->ran[index]}, 1);
    mapper->tail = node;
    return step_of(mapper, node);
}

static bool has_junction(const Mapper *mapper, NodeId block)
{
    return mapper->routine->is_open || mapper->routine_counts->blocks->graph->in_degree[block] != 1;
}

static const char *label_of(const Routine *routine, const Instruction *target)
{
    if (!target || !target->line)
        return intern(target ? "" : "out");
    g_autofree char *file = target->file == routine->at.file ? NULL : g_path_get_basename(target->file);
    return intern_taken(file ? g_strdup_printf("to %s:%u", file, target->line)
                             : g_strdup_printf("to line %u", target->line));
}

static Outcome outcome_of(const Mapper *mapper, const Instruction *jump, EdgeId edge)
{
    const Blocks *blocks = mapper->routine_counts->blocks;
    const NodeId to = blocks->graph->edges[edge].to;
    const Instruction *target = to == blocks->exit ? NULL : routine_instruction(mapper->routine, blocks->first[to]);
    const char *label = label_of(mapper->routine, target);
    if (jump->transfer == TRANSFER_CONDITIONAL)
        return (Outcome){intern(edge == blocks->graph->first_edge[mapper->block] ? "taken" : "not taken"), label};
    return (Outcome){target ? intern_taken(routine_offset_text(mapper->routine, target->address)) : label, label};
}

static void add_decision(Mapper *mapper, uint32_t index)
{
    const Graph *graph = mapper->routine_counts->blocks->graph;
    const Instruction *jump = routine_instruction(mapper->routine, index);
    if (mapper->is_cut[mapper->block]) {
        const NodeId end = chain(mapper, STEP_CUT_END, index)->site;
        mapper->tail = add_step(mapper, STEP_CUT_START, step_of(mapper, end)->at);
        step_of(mapper, end)->next = mapper->tail;
    }
    const bool is_in_system_header = !routine_shows_jump(mapper->routine, jump);
    Step *step = chain(mapper, is_in_system_header ? STEP_HIDDEN : STEP_DECISION, index);
    if (is_in_system_header)
        return;
    g_autofree char *place = routine_offset_text(mapper->routine, jump->address);
    const uint32_t count = graph_out_degree(graph, mapper->block);
    const Decision decision = {
        step->at, intern_taken(g_strconcat("jump at ", place, NULL)), false, count, g_new(Outcome, count), {0}};
    for (uint32_t i = 0; i < count; i++)
        decision.outcomes[i] = outcome_of(mapper, jump, graph->first_edge[mapper->block] + i);
    step->decision = mapper->decisions->len;
    g_array_append_val(mapper->decisions, decision);
}

/* Labels keep a line's runs apart, so that its count is that of the busiest, and not their sum. */
static void add_statements(Mapper *mapper)
{
    const Blocks *blocks = mapper->routine_counts->blocks;
    const Instruction *current = NULL;
    for (uint32_t i = blocks->first[mapper->block]; i < blocks->first[mapper->block + 1]; i++) {
        const Instruction *instruction = routine_instruction(mapper->routine, i);
        if (!instruction->line || (current && current->line == instruction->line && current->file == instruction->file))
            continue;
        current = instruction;
        chain(mapper, STEP_STATEMENT, i)->label =
            (uint32_t)++*pair_table_at(&mapper->runs, (uintptr_t)current->file, current->line);
    }
}

static void add_starts(Mapper *mapper)
{
    const NodeId block = mapper->block;
    const Blocks *blocks = mapper->routine_counts->blocks;
    const Position at = routine_position(mapper->routine, blocks->first[block]);
    if (mapper->looping[block]) {
        mapper->restart[block] = add_step(mapper, STEP_LOOP_START, at);
        link_to_block(mapper, mapper->restart[block], block, mapper->looping[block] - 1);
    }
    if (mapper->entering[block])
        link_to_block(mapper, add_step(mapper, STEP_CATCH, at), block, mapper->entering[block] - 1);
}

static void add_ends(Mapper *mapper, Position at)
{
    const Blocks *blocks = mapper->routine_counts->blocks;
    const Graph *graph = blocks->graph;
    for (EdgeId id = graph->first_edge[mapper->block]; id < graph->first_edge[mapper->block + 1]; id++) {
        const NodeId to = graph->edges[id].to;
        const uint64_t flow = mapper->routine_counts->flow[id];
        if (to != blocks->exit && !mapper->search->retreating[id]) {
            link_to_block(mapper, mapper->tail, to, flow);
            continue;
        }
        const NodeId end = add_step(mapper, to == blocks->exit ? STEP_RETURN : STEP_LOOP_END, at);
        step_of(mapper, end)->next = to == blocks->exit ? 0 : mapper->restart[to];
        g_array_append_vals(mapper->links, &(CountedEdge){{mapper->tail, end}, false, 0, flow}, 1);
    }
}

static void add_block(Mapper *mapper, NodeId block)
{
    const Blocks *blocks = mapper->routine_counts->blocks;
    const uint32_t last = blocks_last(blocks, block), degree = graph_out_degree(blocks->graph, block);
    mapper->block = block;
    mapper->tail = NO_NODE;
    add_starts(mapper);
    mapper->front[block] = mapper->steps->len;
    if (has_junction(mapper, block))
        chain(mapper, STEP_HIDDEN, blocks->first[block]);
    add_statements(mapper);
    if (degree > 1)
        add_decision(mapper, last);
    else if (!degree || mapper->tail == NO_NODE)
        chain(mapper, degree ? STEP_HIDDEN : STEP_DEAD_END, last);
    add_ends(mapper, routine_position(mapper->routine, last));
}

static void add_blocks(Mapper *mapper)
{
    const Blocks *blocks = mapper->routine_counts->blocks;
    const EdgeId entry = blocks->graph->first_edge[blocks->root];
    link_to_block(mapper, add_step(mapper, STEP_ENTRY, mapper->routine->at), blocks->graph->edges[entry].to,
                  mapper->routine_counts->flow[entry]);
    for (EdgeId id = 0; id < blocks->graph->edge_count; id++) {
        const NodeId to = blocks->graph->edges[id].to;
        if (mapper->search->retreating[id])
            mapper->looping[to] = MAX(mapper->looping[to], 1) + mapper->routine_counts->flow[id];
        else if (id > entry)
            mapper->entering[to] = 1 + mapper->routine_counts->flow[id];
    }
    for (guint i = mapper->search->postorder->len; i--;)
        if (g_array_index(mapper->search->postorder, NodeId, i) < blocks->count)
            add_block(mapper, g_array_index(mapper->search->postorder, NodeId, i));
}

/* Lines count from the function's own, so that it keeps its counts when an edit elsewhere moves it. */
static uint64_t fingerprint_of(const Function *function, const Routine *routine)
{
    uint64_t hash = XXH3_64bits(function->symbol, strlen(function->symbol));
    for (uint32_t i = 0; i < routine->instructions->len; i++) {
        const Instruction *one = routine_instruction(routine, i);
        const uint32_t shape[] = {one->length, one->transfer,
                                  one->line - (one->file == routine->at.file ? routine->at.line : 0)};
        hash = XXH3_64bits_withSeed(shape, sizeof shape, hash);
    }
    return XXH3_64bits_withSeed(function->graph->edges, function->graph->edge_count * sizeof(Edge), hash);
}

static Function *take_function(Mapper *mapper)
{
    const Routine *routine = mapper->routine;
    Function *function = g_new(Function, 1);
    *function = (Function){.name = routine->name,
                           .short_name = routine->short_name,
                           .symbol = routine->symbol,
                           .at = routine->at,
                           .end_line = routine->end_line,
                           .is_local = routine->is_local,
                           .decision_count = mapper->decisions->len};
    function->scheme = (Scheme){MODE_MACHINE,
                                g_array_new(false, false, sizeof(NodeId)),
                                g_array_new(false, false, sizeof(uint32_t)),
                                NULL,
                                false,
                                0};
    EdgeList list = edge_list_new();
    for (guint i = 0; i < mapper->links->len; i++) {
        const CountedEdge *link = &g_array_index(mapper->links, CountedEdge, i);
        edge_list_add(&list,
                      (Edge){link->edge.from, link->goes_to_block ? mapper->front[link->edge.to] : link->edge.to},
                      link->cost);
    }
    function_take_edges(function, mapper->steps->len, &list);
    function->steps = g_array_steal(mapper->steps, NULL);
    function->decisions = g_array_steal(mapper->decisions, NULL);
    function->numbering = numbering_new(function->graph);
    function->fingerprint = function->context = fingerprint_of(function, routine);
    function->key = function_key(function);
    return function;
}

/* Returns null, having marked more cuts, if there are too many paths to number. */
static Function *try_to_map(const RoutineCounts *routine_counts, const Search *search, bool *is_cut, Counts *counts)
{
    const uint32_t count = routine_counts->blocks->graph->node_count;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step)),
                      links = g_array_new(false, false, sizeof(CountedEdge)),
                      decisions = g_array_new(false, false, sizeof(Decision)),
                      owners = g_array_new(false, false, sizeof(NodeId));
    g_autofree NodeId *front = g_new0(NodeId, count), *restart = g_new0(NodeId, count);
    g_autofree uint64_t *looping = g_new0(uint64_t, count), *entering = g_new0(uint64_t, count);
    Mapper mapper = {routine_counts, routine_counts->blocks->routine,
                     search,         is_cut,
                     steps,          links,
                     decisions,      owners,
                     front,          restart,
                     looping,        entering,
                     .tail = NO_NODE};
    add_blocks(&mapper);
    pair_table_clear(&mapper.runs);
    g_autoptr(Function) function = take_function(&mapper);
    if (!function->numbering) {
        g_autoptr(GArray) cuts = numbering_choose_cuts(function->graph, NULL);
        for (guint i = 0; i < cuts->len; i++)
            is_cut[g_array_index(owners, NodeId, g_array_index(cuts, NodeId, i))] = true;
        return NULL;
    }
    for (EdgeId id = 0; id < links->len; id++)
        if (g_array_index(links, CountedEdge, id).count)
            g_array_append_vals(counts,
                                &(Count){.function = function->key,
                                         .edge = id,
                                         .kind = COUNT_EDGE,
                                         .count = g_array_index(links, CountedEdge, id).count},
                                1);
    return g_steal_pointer(&function);
}

Function *machine_function_of(const RoutineCounts *routine_counts, Counts *counts)
{
    const Blocks *blocks = routine_counts->blocks;
    g_autoptr(Search) search = search_new(blocks->graph, &blocks->root, 1);
    g_autofree bool *is_cut = g_new0(bool, blocks->count);
    Function *function = NULL;
    while (!function)
        function = try_to_map(routine_counts, search, is_cut, counts);
    return function;
}
