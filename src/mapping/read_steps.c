#include "mapping/read_steps.h"

#include "base/intern.h"

typedef struct {
    StepGraph *draft;
    const Marks *marks;
    const Flow *flow;
    const CodeReader *code;
    Vertex **joints;       /* By state. */
    Vertex **loop_starts;  /* By state. */
    Position *last_places; /* By state: its last statement, or the last on the way to it. */
    GHashTable *loop_ends; /* By BlockEdge. */
    GHashTable *labels;    /* By line and column: how many there are. */

    /* What has been passed since the last step. */
    Vertex *last;
    uint32_t cost;
    GArray *accesses;
    GPtrArray *writes;
    Position at;
} StepBuilder;

/* Links the last vertex to `to`, with all that has been passed since. */
static void link_last(StepBuilder *builder, Vertex *to, BlockEdge edge)
{
    vertex_link(builder->last, (Link){to, builder->cost, edge, g_steal_pointer(&builder->accesses),
                                      g_steal_pointer(&builder->writes)});
    builder->cost = 0;
}

static Vertex *add_step(StepBuilder *builder, StepKind kind, Position at, CompilerValue anchor)
{
    Vertex *vertex = step_graph_add(builder->draft, kind, at, anchor);
    link_last(builder, vertex, (BlockEdge){0});
    return builder->last = vertex;
}

static Vertex *add_call(StepBuilder *builder, CompilerValue call, const char *callee)
{
    Vertex *vertex = add_step(builder, STEP_CALL, builder->code->place_of_call(builder->code, call, builder->at), call);
    vertex->step.callee = intern(callee);
    return vertex;
}

static uint32_t number_label(const StepBuilder *builder, Position at)
{
    void *place = GSIZE_TO_POINTER((gsize)at.column << 32 | at.line); /* The low half is what is hashed. */
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(builder->labels, place)) + 1;
    g_hash_table_insert(builder->labels, place, GUINT_TO_POINTER(number));
    return number;
}

static void read_instruction(StepBuilder *builder, const FlowState *state, CompilerValue instruction)
{
    const Mark *mark = g_hash_table_lookup(builder->marks->by_instruction, instruction);
    if (mark && !mark_opens_function(mark) && mark->kind != NOTE_CONDITION && mark->kind != NOTE_SWITCH) {
        builder->at = mark->at;
        add_step(builder, STEP_STATEMENT, mark->at, instruction)->step.more_lines = mark_more_lines(mark);
        if (mark->kind == NOTE_LABEL || mark->kind == NOTE_CASE || mark->kind == NOTE_GOTO)
            builder->last->step.label = number_label(builder, mark->at);
        return;
    }
    const InstructionFacts facts = builder->code->facts_of(builder->code, instruction);
    builder->cost += facts.has_cost;
    if (facts.access_count)
        accesses_append(&builder->accesses, facts.accesses, facts.access_count);
    if (!mark && facts.may_write)
        writes_append(&builder->writes, instruction);
    if (facts.is_cut) {
        Vertex *end = add_step(builder, STEP_CUT_END, builder->at, instruction);
        builder->last = end->next = step_graph_add(builder->draft, STEP_CUT_START, builder->at, instruction);
    } else if (facts.callee) {
        add_call(builder, instruction, facts.callee)->may_repeat = state->is_repeated;
    }
}

static void add_skipped_calls(StepBuilder *builder, const FlowState *state)
{
    Vertex *shared = NULL;
    for (guint i = 0; i < state->skipped->len; i++) {
        const FlowState *arm = builder->flow->states->pdata[g_array_index(state->skipped, NodeId, i)];
        for (CompilerValue instruction = builder->code->first(arm->block); instruction;
             instruction = builder->code->next(instruction)) {
            const char *callee = builder->code->facts_of(builder->code, instruction).callee;
            if (!callee)
                continue;
            if (!shared) {
                shared = add_call(builder, instruction, callee);
                shared->companions = g_ptr_array_new();
            } else {
                g_ptr_array_add(shared->companions, instruction);
            }
        }
    }
}

static Vertex *joint_of(StepBuilder *builder, NodeId state)
{
    if (!builder->joints[state]) {
        builder->joints[state] = step_graph_add(builder->draft, STEP_STATEMENT, builder->at, NULL);
        builder->joints[state]->is_joint = true;
    }
    return builder->joints[state];
}

/* A loop is known by its label or its computed goto, and otherwise by the statement that led into it. */
static Position place_of_loop(const StepBuilder *builder, NodeId head)
{
    const FlowState *state = builder->flow->states->pdata[head];
    const Mark *label = g_hash_table_lookup(builder->marks->by_instruction, builder->code->first(state->block));
    const Mark *jump = g_hash_table_lookup(builder->marks->decisions, state->block);
    if (label && label->kind == NOTE_LABEL)
        return label->at;
    if (jump && jump->kind == NOTE_GOTO)
        return jump->at;
    const NodeId parent = builder->flow->search->parent[head];
    return parent == NO_NODE ? builder->marks->function->at : builder->last_places[parent];
}

static Vertex *target_of(StepBuilder *builder, const Exit *exit)
{
    if (!exit->is_back_edge)
        return joint_of(builder, exit->to);
    Vertex **start = &builder->loop_starts[exit->to];
    if (!*start) {
        *start = step_graph_add(builder->draft, STEP_LOOP_START, place_of_loop(builder, exit->to), NULL);
        vertex_link(*start, (Link){.to = joint_of(builder, exit->to)});
    }
    Vertex *end = g_hash_table_lookup(builder->loop_ends, &exit->edge);
    if (!end) {
        end = step_graph_add(builder->draft, STEP_LOOP_END, (*start)->step.at, NULL);
        end->last_edge = exit->edge;
        end->next = *start;
        g_hash_table_insert(builder->loop_ends, &end->last_edge, end);
    }
    return end;
}

static void read_terminator(StepBuilder *builder, const FlowState *state)
{
    CompilerValue terminator = builder->code->last(state->block);
    const Mark *decision = g_hash_table_lookup(builder->marks->decisions, state->block);
    switch (state->kind) {
    case FLOW_DECISION:
    case FLOW_IMPLIED:
        builder->cost++;
        add_step(builder, state->kind == FLOW_IMPLIED ? STEP_IMPLIED : STEP_DECISION, decision->at, terminator);
        builder->last->step.more_lines = mark_more_lines(decision);
        builder->last->expression = mark_operand(decision).expression;
        builder->last->step.outcome = state->kind == FLOW_IMPLIED ? state->outcome : 0;
        break;
    case FLOW_HIDDEN:
        add_step(builder, STEP_HIDDEN, builder->at, terminator);
        break;
    case FLOW_SKIPS:
        writes_append(&builder->writes, terminator); /* For whatever its arms do. */
        add_skipped_calls(builder, state);
        if (state->repeats && builder->last->step.kind == STEP_CALL)
            builder->last->repeated = state->block;
        break;
    case FLOW_RETURN:
        add_step(builder, STEP_RETURN, builder->marks->function->at, terminator);
        break;
    case FLOW_DEAD_END:
        add_step(builder, STEP_DEAD_END, builder->at, NULL)->last_edge.from = state->block;
        break;
    case FLOW_ON:
        break;
    }
    for (guint i = 0; i < state->exits->len; i++) {
        const Exit *exit = &g_array_index(state->exits, Exit, i);
        link_last(builder, target_of(builder, exit), exit->edge);
    }
}

static void read_state(StepBuilder *builder, const FlowState *state)
{
    const NodeId parent = builder->flow->search->parent[state->id];
    builder->at = parent == NO_NODE ? builder->last_places[state->id] : builder->last_places[parent];
    builder->last = joint_of(builder, state->id);
    CompilerValue end = builder->code->early_return ? builder->code->early_return(state->block) : NULL;
    if (end) {
        add_step(builder, STEP_RETURN, builder->marks->function->at, end);
        return;
    }
    for (CompilerValue instruction = builder->code->first(state->block); instruction;
         instruction = builder->code->next(instruction))
        read_instruction(builder, state, instruction);
    builder->last_places[state->id] = builder->at;
    read_terminator(builder, state);
}

static void add_roots(StepBuilder *builder)
{
    for (guint i = 0; i < builder->flow->roots->len; i++) {
        const FlowState *root = builder->flow->states->pdata[g_array_index(builder->flow->roots, NodeId, i)];
        CompilerValue first = i ? builder->code->first(root->block) : builder->code->entry;
        builder->at = builder->marks->function->at;
        builder->at = builder->last_places[root->id] =
            i ? builder->code->place_of_call(builder->code, first, builder->at) : builder->at;
        Vertex *start = step_graph_add(builder->draft, i ? STEP_CATCH : STEP_ENTRY, builder->at, first);
        vertex_link(start, (Link){.to = joint_of(builder, root->id)});
    }
}

StepGraph *step_graph_read(const CodeReader *code, const Flow *flow)
{
    const Marks *marks = code->marks;
    g_autofree Vertex **joints = g_new0(Vertex *, flow->states->len);
    g_autofree Vertex **loop_starts = g_new0(Vertex *, flow->states->len);
    g_autofree Position *last_places = g_new0(Position, flow->states->len);
    g_autoptr(GHashTable) loop_ends = g_hash_table_new(block_edge_hash, block_edge_equal);
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    StepGraph *draft = step_graph_new();
    StepBuilder builder = {draft,       marks,       flow,      code,   joints,
                           loop_starts, last_places, loop_ends, labels, .at = marks->function->at};

    add_roots(&builder);
    const GArray *order = flow->search->postorder;
    for (guint i = order->len; i--;)
        read_state(&builder, flow->states->pdata[g_array_index(order, NodeId, i)]);
    /* Later joints first, so that no chain of them is walked twice. */
    for (guint i = 0; i < order->len; i++)
        vertex_bypass_joints(joints[g_array_index(order, NodeId, i)]);
    for (guint i = 0; i < draft->len; i++)
        vertex_bypass_joints(draft->pdata[i]);
    return draft;
}
