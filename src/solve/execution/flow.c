#include "solve/execution/flow.h"

#include "solve/execution/activation.h"
#include "solve/machine/inputs.h"

/* The ways that have reached a block, merged. */
typedef struct {
    const Guard *guard;
    Value *slots;
    Term on_track, path;
} Branching;

typedef struct {
    Machine *machine;
    const Shape *shape;
    CallFrame *activation;
    Branching *waiting, *turning; /* By rank: those that came forwards, and by a back edge. */
    unsigned *turns;
    bool unrolls;
    const Guard *returned;
    Value result;

    /* Only for the function that is being solved. */
    const Function *function;
    Unrolled *unrolled;
    Term *taken;
    NodeId start; /* Of a proof that has not come to it yet; otherwise NO_NODE. */
} Execution;

static size_t slot_count(const Execution *flow)
{
    return g_hash_table_size(flow->shape->slots) + 1;
}

/* A slot that one way has not set is dead, or is a variable that is used without a value. */
static Value merged_slot(const Machine *machine, Term condition, Value one, Value other)
{
    if (!one.bits && !other.bits)
        return one;
    const unsigned width = width_of(one.bits ? one.bits : other.bits);
    if (one.bits == other.bits && one.doubt == other.doubt && one.targets == other.targets)
        return one;
    return value_choice(machine, condition, one.bits ? one : value_unknown(machine, width),
                        other.bits ? other : value_unknown(machine, width));
}

static void merge(const Execution *flow, Branching *into, Branching way)
{
    if (!into->guard) {
        *into = way;
        return;
    }
    Term condition = way.guard->term;
    for (size_t i = 0; i < slot_count(flow); i++)
        into->slots[i] = merged_slot(flow->machine, condition, way.slots[i], into->slots[i]);
    *into = (Branching){guard_or(way.guard, into->guard), into->slots, choice(condition, way.on_track, into->on_track),
                        choice(condition, way.path, into->path)};
    g_free(way.slots);
}

static void set_phi(Execution *flow, LLVMValueRef phi, const ShapeBlock *from, Value *slots)
{
    guint slot = 0;
    shape_slot(flow->shape, phi, &slot);
    slots[slot] = activation_value(flow->activation, phi_value_from(phi, from->block));
}

static void end_path(const Execution *flow, Branching way)
{
    if (!flow->unrolled)
        return;
    flow->unrolled->completes = either(flow->unrolled->completes, both(way.guard->term, way.on_track));
    g_array_append_vals(flow->unrolled->ends, &(PathEnd){way.guard->term, way.path}, 1);
}

static void start_path(const Execution *flow, Branching *way, NodeId start)
{
    way->on_track = negation(flow->unrolled->avoided[flow->function->graph->first_edge[start]]);
    way->path = word(flow->function->numbering->source_value[start]);
}

static void take(Execution *flow, const ShapeBlock *from, const Jump *jump, Branching way)
{
    if (way.guard->term == no)
        return;
    if (flow->unrolled && jump->choice != NO_EDGE) {
        way.on_track = both(way.on_track, negation(flow->unrolled->avoided[jump->choice]));
        way.path = plus(way.path, word(flow->function->numbering->edge_value[jump->choice]));
    }
    if (flow->unrolled && jump->start != NO_NODE) {
        end_path(flow, way);
        start_path(flow, &way, jump->start);
    }
    if (jump->is_back_edge && !flow->unrolls && (flow->start == NO_NODE || jump->start != flow->start))
        return;
    way.slots = g_memdup2(way.slots, slot_count(flow) * sizeof(Value));
    for (EACH_PHI(phi, jump->to->block))
        set_phi(flow, phi, from, way.slots);
    merge(flow, &(jump->is_back_edge ? flow->turning : flow->waiting)[jump->to->rank], way);
}

/* When the terminator goes to `target`. */
static Term condition_of(Execution *flow, LLVMValueRef terminator, Term value, LLVMBasicBlockRef target)
{
    if (LLVMIsABranchInst(terminator))
        return target == LLVMGetSuccessor(terminator, 0) ? as_condition(value) : negation(as_condition(value));
    const bool is_default = target == LLVMGetSwitchDefaultDest(terminator);
    Term matches = no;
    for (unsigned i = 1; i < LLVMGetNumSuccessors(terminator); i++)
        if ((LLVMGetSuccessor(terminator, i) == target) != is_default)
            matches =
                either(matches, equal(value, activation_value(flow->activation, shim_case_value(terminator, i)).bits));
    return is_default ? negation(matches) : matches;
}

static bool is_choice(const ShapeBlock *block)
{
    for (guint i = 0; i < block->jumps->len; i++)
        if (g_array_index(block->jumps, Jump, i).choice != NO_EDGE)
            return true;
    return false;
}

static void branch(Execution *flow, const ShapeBlock *block, Branching way)
{
    Machine *machine = flow->machine;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->block);
    const guint count = block->jumps->len;
    const bool is_readable = LLVMIsABranchInst(terminator) || LLVMIsASwitchInst(terminator);
    Term value = count > 1 && is_readable
                     ? value_known(machine, activation_value(flow->activation, LLVMGetOperand(terminator, 0)))
                     : NULL;
    if (LLVMIsAIndirectBrInst(terminator)) {
        machine_note_unknown(machine, "it has a computed goto");
        machine_require(machine, no);
    }
    const bool is_tracked = flow->taken && flow->start == NO_NODE && is_choice(block);
    Term pick = is_tracked || (!value && count > 1) ? fresh(g_bit_storage(count - 1)) : NULL;
    /* A test that is constant will end its loop, or the bound on instructions will. */
    if (value && is_application(value, Z3_OP_BNUM) && flow->turns[block->rank])
        flow->turns[block->rank]--;
    for (guint i = 0; i < count; i++) {
        const Jump *jump = &g_array_index(block->jumps, Jump, i);
        Term condition = value ? condition_of(flow, terminator, value, jump->to->block) : yes;
        Term picked = pick ? equal(pick, number(i, width_of(pick))) : yes;
        const bool is_free = is_tracked && jump->choice != NO_EDGE;
        way.guard = guard_and(machine->guard, is_free ? picked : both(picked, condition));
        if (is_free)
            flow->taken[jump->choice] = both(way.guard->term, condition);
        take(flow, block, jump, way);
    }
}

static void finish(Execution *flow, LLVMValueRef terminator, Branching way)
{
    const Value result =
        LLVMGetNumOperands(terminator) ? activation_value(flow->activation, LLVMGetOperand(terminator, 0)) : (Value){0};
    flow->result = flow->returned ? merged_slot(flow->machine, way.guard->term, result, flow->result) : result;
    flow->returned = flow->returned ? guard_or(way.guard, flow->returned) : way.guard;
}

static void run_block(Execution *flow, const ShapeBlock *block, bool by_back_edge)
{
    Branching way = flow->waiting[block->rank];
    flow->waiting[block->rank].guard = NULL;
    flow->machine->guard = way.guard;
    flow->activation->slots = way.slots;
    const bool is_tracking = flow->taken && flow->start == NO_NODE;
    if (block->body && !flow->unrolls && (block->is_hidden || !is_tracking))
        activation_forget(flow->activation, block->body);
    flow->turns[block->rank] = by_back_edge ? flow->turns[block->rank] + 1 : 0;
    if (activation_run(flow->activation, block->block)) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->block);
        way.guard = flow->machine->guard;
        if (LLVMIsAReturnInst(terminator) || block->is_dead_end)
            end_path(flow, way);
        if (LLVMIsAReturnInst(terminator))
            finish(flow, terminator, way);
        branch(flow, block, way);
    }
    g_free(way.slots);
}

/* Returns the head of a loop that ends here and takes another turn; or null. */
static const ShapeBlock *turn(Execution *flow, const ShapeBlock *block)
{
    Machine *machine = flow->machine;
    for (guint i = 0; i < block->closes->len; i++) {
        const ShapeBlock *head = block->closes->pdata[i];
        const Branching way = flow->turning[head->rank];
        flow->turning[head->rank].guard = NULL;
        if (!way.guard)
            continue;
        if (!flow->unrolls) {
            /* The proof has come round to its start, and all other ways are of no more interest. */
            memset(flow->waiting, 0, flow->shape->blocks->len * sizeof(Branching));
            flow->start = NO_NODE;
        } else if (flow->turns[head->rank] >= machine->bounds.turns ||
                   machine->instructions >= machine->bounds.instructions) {
            machine->was_cut_short = true;
            if (flow->unrolled)
                flow->unrolled->outgrows = either(flow->unrolled->outgrows, way.guard->term);
            continue;
        }
        merge(flow, &flow->waiting[head->rank], way);
        return head;
    }
    return NULL;
}

static Execution flow_new(Machine *machine, const Shape *shape, const Value *arguments, bool unrolls)
{
    const guint count = shape->blocks->len;
    return (Execution){machine,
                       shape,
                       activation_new(machine, shape, arguments),
                       g_new0(Branching, count),
                       g_new0(Branching, count),
                       g_new0(unsigned, count),
                       unrolls,
                       .start = NO_NODE};
}

static void run_from(Execution *flow, guint rank)
{
    Machine *machine = flow->machine;
    Branching way = {machine->guard, flow->activation->slots, yes, word(0)};
    if (flow->unrolled)
        start_path(flow, &way, 0);
    flow->waiting[rank] = way;
    g_ptr_array_add(machine->callers, flow->shape->function);
    for (const ShapeBlock *head = NULL; rank < flow->shape->blocks->len; rank = head ? head->rank : rank + 1) {
        const ShapeBlock *block = flow->shape->blocks->pdata[rank];
        if (flow->waiting[rank].guard)
            run_block(flow, block, head);
        head = turn(flow, block);
    }
    g_ptr_array_set_size(machine->callers, (gint)machine->callers->len - 1);
    machine->guard = flow->returned ? flow->returned : guard_and(machine->guard, no);
    activation_end(flow->activation);
    g_free(flow->waiting);
    g_free(flow->turning);
    g_free(flow->turns);
}

Value flow_call(Machine *machine, LLVMValueRef function, const Value *arguments)
{
    Execution flow = flow_new(machine, shape_of_callee(function), arguments, !machine->proves);
    run_from(&flow, 0);
    return flow.result;
}

static guint rank_of_start(const Shape *shape, NodeId start)
{
    for (guint rank = 0; rank < shape->blocks->len; rank++) {
        const GArray *jumps = ((const ShapeBlock *)shape->blocks->pdata[rank])->jumps;
        for (guint i = 0; i < jumps->len; i++)
            if (g_array_index(jumps, Jump, i).start == start)
                return g_array_index(jumps, Jump, i).to->rank;
    }
    return G_MAXUINT;
}

Term *flow_once(Machine *machine, const Shape *shape, const Function *function, NodeId start)
{
    const guint rank = start ? rank_of_start(shape, start) : 0;
    if (rank == G_MAXUINT || shape->hides_decisions)
        return NULL;
    Execution flow = flow_new(machine, shape, input_arguments(machine, shape->function, g_ptr_array_new()), false);
    flow.function = function;
    flow.taken = g_new0(Term, function->graph->edge_count);
    /* Where there is no telling how a loop is reached, its paths begin with nothing known. */
    flow.start = start && shape->is_structured ? start : NO_NODE;
    run_from(&flow, shape->is_structured ? 0 : rank);
    return flow.taken;
}

Unrolled *flow_unrolled(Machine *machine, const Shape *shape, const Function *function)
{
    Unrolled *unrolled = g_new(Unrolled, 1);
    *unrolled = (Unrolled){g_new0(Term, function->graph->edge_count),
                           no,
                           no,
                           no,
                           g_array_new(false, false, sizeof(PathEnd)),
                           g_ptr_array_new()};
    for (EdgeId edge = 0; edge < function->graph->edge_count; edge++)
        unrolled->avoided[edge] = fresh_flag();
    Execution flow = flow_new(machine, shape, input_arguments(machine, shape->function, unrolled->parameters), true);
    flow.function = function;
    flow.unrolled = unrolled;
    run_from(&flow, 0);
    unrolled->returns = machine->guard->term;
    return unrolled;
}
