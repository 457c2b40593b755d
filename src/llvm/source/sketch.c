#include "llvm/source/sketch.h"

#include "model/intern.h"
#include "llvm/source/idioms.h"

typedef struct {
    Sketch *sketch;
    const Marks *marks;
    const Flow *flow;
    const Variables *variables;
    Vertex **joints;       /* By state. */
    Vertex **loop_starts;  /* By state. */
    Position *last_places; /* By state: its last statement, or the last on the way to it. */
    GHashTable *loop_ends; /* By IrEdge. */
    GHashTable *labels;    /* By line and column: how many there are. */

    /* The pen. */
    Vertex *last;
    uint32_t cost;
    GArray *accesses;
    Position at;
} Artist;

static void vertex_free(Vertex *vertex)
{
    g_clear_pointer(&vertex->companions, g_ptr_array_unref);
    for (guint i = 0; i < vertex->links->len; i++)
        g_clear_pointer(&g_array_index(vertex->links, Link, i).accesses, g_array_unref);
    g_array_unref(vertex->links);
    g_free(vertex);
}

Sketch *sketch_new_empty(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)vertex_free);
}

Vertex *sketch_add(Sketch *sketch, StepKind kind, Position at, LLVMValueRef anchor)
{
    Vertex *vertex = g_new(Vertex, 1);
    *vertex = (Vertex){
        .step = {.kind = kind, .at = at, .callee = intern("")},
        .anchor = anchor,
        .links = g_array_new(false, false, sizeof(Link)),
        .id = sketch->len,
    };
    g_ptr_array_add(sketch, vertex);
    return vertex;
}

static void add_link(Vertex *from, Link link)
{
    g_array_append_val(from->links, link);
}

static void append_accesses(GArray **accesses, const void *more, guint count)
{
    *accesses = g_array_append_vals(*accesses ? *accesses : g_array_new(false, false, sizeof(Access)), more, count);
}

/* Links the last vertex to `to`, with all that has been passed since. */
static void draw_link(Artist *artist, Vertex *to, IrEdge edge)
{
    add_link(artist->last, (Link){to, artist->cost, edge, g_steal_pointer(&artist->accesses)});
    artist->cost = 0;
}

static Vertex *draw(Artist *artist, StepKind kind, Position at, LLVMValueRef anchor)
{
    Vertex *vertex = sketch_add(artist->sketch, kind, at, anchor);
    draw_link(artist, vertex, (IrEdge){0});
    return artist->last = vertex;
}

static Position place_of_call(const Artist *artist, LLVMValueRef call)
{
    const Position at = marks_place_of(artist->marks, call, artist->at);
    return LLVMGetDebugLocLine(call) ? (Position){at.file, at.line, 0} : at;
}

static Vertex *draw_call(Artist *artist, LLVMValueRef call)
{
    Vertex *vertex = draw(artist, STEP_CALL, place_of_call(artist, call), call);
    vertex->step.callee = intern(callee_name(call));
    return vertex;
}

static uint32_t number_label(const Artist *artist, Position at)
{
    void *place = GSIZE_TO_POINTER((gsize)at.column << 32 | at.line); /* The low half is what is hashed. */
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(artist->labels, place)) + 1;
    g_hash_table_insert(artist->labels, place, GUINT_TO_POINTER(number));
    return number;
}

static void draw_instruction(Artist *artist, LLVMValueRef instruction)
{
    const Mark *mark = g_hash_table_lookup(artist->marks->by_instruction, instruction);
    if (mark && !mark_opens_function(mark) && mark->kind != NOTE_CONDITION && mark->kind != NOTE_SWITCH) {
        artist->at = mark->at;
        draw(artist, STEP_STATEMENT, mark->at, instruction)->step.more_lines = mark_more_lines(mark);
        if (mark->kind == NOTE_LABEL || mark->kind == NOTE_CASE || mark->kind == NOTE_GOTO)
            artist->last->step.label = number_label(artist, mark->at);
        return;
    }
    artist->cost += has_cost(instruction);
    const Access *access = g_hash_table_lookup(artist->variables->accesses, instruction);
    if (access)
        append_accesses(&artist->accesses, access, 1);
    if (flow_is_cut(instruction)) {
        Vertex *end = draw(artist, STEP_CUT_END, artist->at, instruction);
        artist->last = end->next = sketch_add(artist->sketch, STEP_CUT_START, artist->at, instruction);
    } else if (is_call_site(instruction)) {
        draw_call(artist, instruction);
    }
}

static void draw_skipped_calls(Artist *artist, const State *state)
{
    Vertex *shared = NULL;
    for (guint i = 0; i < state->skipped->len; i++) {
        const State *arm = artist->flow->states->pdata[g_array_index(state->skipped, NodeId, i)];
        for (EACH_INSTRUCTION(instruction, arm->block)) {
            if (!is_call_site(instruction))
                continue;
            if (!shared) {
                shared = draw_call(artist, instruction);
                shared->companions = g_ptr_array_new();
            } else {
                g_ptr_array_add(shared->companions, instruction);
            }
        }
    }
}

static Vertex *joint_of(Artist *artist, NodeId state)
{
    if (!artist->joints[state]) {
        artist->joints[state] = sketch_add(artist->sketch, STEP_STATEMENT, artist->at, NULL);
        artist->joints[state]->is_joint = true;
    }
    return artist->joints[state];
}

/* A loop is known by its label or its computed goto, and otherwise by the statement that led into it. */
static Position place_of_loop(const Artist *artist, NodeId head)
{
    const State *state = artist->flow->states->pdata[head];
    const Mark *label = g_hash_table_lookup(artist->marks->by_instruction, LLVMGetFirstInstruction(state->block));
    const Mark *jump = g_hash_table_lookup(artist->marks->decisions, state->block);
    if (label && label->kind == NOTE_LABEL)
        return label->at;
    if (jump && jump->kind == NOTE_GOTO)
        return jump->at;
    const NodeId parent = artist->flow->search->parent[head];
    return parent == NO_NODE ? artist->marks->function->at : artist->last_places[parent];
}

static Vertex *target_of(Artist *artist, const Exit *exit)
{
    if (!exit->is_back_edge)
        return joint_of(artist, exit->to);
    Vertex **start = &artist->loop_starts[exit->to];
    if (!*start) {
        *start = sketch_add(artist->sketch, STEP_LOOP_START, place_of_loop(artist, exit->to), NULL);
        add_link(*start, (Link){.to = joint_of(artist, exit->to)});
    }
    Vertex *end = g_hash_table_lookup(artist->loop_ends, &exit->edge);
    if (!end) {
        end = sketch_add(artist->sketch, STEP_LOOP_END, (*start)->step.at, NULL);
        end->last_edge = exit->edge;
        end->next = *start;
        g_hash_table_insert(artist->loop_ends, &end->last_edge, end);
    }
    return end;
}

static void draw_terminator(Artist *artist, const State *state)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(state->block);
    const Mark *decision = g_hash_table_lookup(artist->marks->decisions, state->block);
    switch (state->kind) {
    case FLOW_DECISION:
    case FLOW_IMPLIED:
        artist->cost++;
        draw(artist, state->kind == FLOW_IMPLIED ? STEP_IMPLIED : STEP_DECISION, decision->at, terminator);
        artist->last->step.more_lines = mark_more_lines(decision);
        artist->last->step.outcome = state->kind == FLOW_IMPLIED ? state->outcome : 0;
        break;
    case FLOW_HIDDEN:
        draw(artist, STEP_HIDDEN, artist->at, terminator);
        break;
    case FLOW_SKIPS:
        draw_skipped_calls(artist, state);
        if (state->repeats && artist->last->step.kind == STEP_CALL)
            artist->last->repeated = state->block;
        break;
    case FLOW_RETURN:
        draw(artist, STEP_RETURN, artist->marks->function->at, terminator);
        break;
    case FLOW_DEAD_END:
        draw(artist, STEP_DEAD_END, artist->at, NULL)->last_edge.from = state->block;
        break;
    case FLOW_ON:
        break;
    }
    for (guint i = 0; i < state->exits->len; i++) {
        const Exit *exit = &g_array_index(state->exits, Exit, i);
        draw_link(artist, target_of(artist, exit), exit->edge);
    }
}

static void draw_state(Artist *artist, const State *state)
{
    const NodeId parent = artist->flow->search->parent[state->id];
    artist->at = parent == NO_NODE ? artist->last_places[state->id] : artist->last_places[parent];
    artist->last = joint_of(artist, state->id);
    if (is_coroutine_end(state->block)) {
        draw(artist, STEP_RETURN, artist->marks->function->at, shim_first_insertion_point(state->block));
        return;
    }
    for (EACH_INSTRUCTION(instruction, state->block))
        draw_instruction(artist, instruction);
    artist->last_places[state->id] = artist->at;
    draw_terminator(artist, state);
}

static void draw_roots(Artist *artist, LLVMValueRef function)
{
    for (guint i = 0; i < artist->flow->roots->len; i++) {
        const State *root = artist->flow->states->pdata[g_array_index(artist->flow->roots, NodeId, i)];
        LLVMValueRef first = i ? LLVMGetFirstInstruction(root->block) : shim_after_allocas(function);
        artist->at = artist->marks->function->at;
        artist->at = artist->last_places[root->id] = i ? place_of_call(artist, first) : artist->at;
        Vertex *start = sketch_add(artist->sketch, i ? STEP_CATCH : STEP_ENTRY, artist->at, first);
        add_link(start, (Link){.to = joint_of(artist, root->id)});
    }
}

static void bypass_joints(Vertex *vertex)
{
    for (guint i = 0; i < vertex->links->len; i++) {
        Link *link = &g_array_index(vertex->links, Link, i);
        while (link->to->is_joint) {
            const Link *onward = &g_array_index(link->to->links, Link, 0);
            link->cost += onward->cost;
            if (onward->accesses)
                append_accesses(&link->accesses, onward->accesses->data, onward->accesses->len);
            link->to = onward->to;
        }
    }
}

Sketch *sketch_new(LLVMValueRef function, const Marks *marks, const Flow *flow, const Variables *variables)
{
    g_autofree Vertex **joints = g_new0(Vertex *, flow->states->len);
    g_autofree Vertex **loop_starts = g_new0(Vertex *, flow->states->len);
    g_autofree Position *last_places = g_new0(Position, flow->states->len);
    g_autoptr(GHashTable) loop_ends = g_hash_table_new(ir_edge_hash, ir_edge_equal);
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    Sketch *sketch = sketch_new_empty();
    Artist artist = {sketch,      marks,       flow,      variables, joints,
                     loop_starts, last_places, loop_ends, labels,    .at = marks->function->at};

    draw_roots(&artist, function);
    const GArray *order = flow->search->postorder;
    for (guint i = order->len; i--;)
        draw_state(&artist, flow->states->pdata[g_array_index(order, NodeId, i)]);
    /* Later joints first, so that no chain of them is walked twice. */
    for (guint i = 0; i < order->len; i++)
        bypass_joints(joints[g_array_index(order, NodeId, i)]);
    for (guint i = 0; i < sketch->len; i++)
        bypass_joints(sketch->pdata[i]);
    return sketch;
}

void sketch_cut(Sketch *sketch, Vertex *branch)
{
    Vertex *start = sketch_add(sketch, STEP_CUT_START, branch->step.at, branch->anchor);
    Vertex *moved = sketch_add(sketch, branch->step.kind, branch->step.at, branch->anchor);
    moved->step = branch->step;
    add_link(start, (Link){.to = moved});
    g_array_append_vals(moved->links, branch->links->data, branch->links->len);
    g_array_set_size(branch->links, 0);
    branch->step.kind = STEP_CUT_END;
    branch->next = start;
}
