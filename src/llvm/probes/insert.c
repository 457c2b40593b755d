#include "llvm/probes/insert.h"

#include "format/map/layout.h"
#include "mapping/options.h"
#include "llvm/emit/placeholders.h"
#include "llvm/emit/runtime.h"
#include "llvm/frames/states.h"
#include "llvm/probes/shortcuts.h"
#include "llvm/source/idioms.h"

typedef struct {
    const Ir *ir;
    LLVMValueRef self;
    const SourceGraph *source; /* Null in a function without probes. */
    const Function *function;
    const ProbePlan *plan;
    SiteMarking marking;
    LLVMValueRef sum;           /* The variable that holds the path sum. */
    LLVMValueRef counted_early; /* A variable that is set once the path has been counted before a recursive call. */
    Shortcuts *shortcuts;
    Places *places;
    GHashTable *settled_calls; /* Those that must not be given a site. */
} Inserter;

static const FrameState no_frame = {0};

static LLVMValueRef load_sum(const Inserter *inserter)
{
    return LLVMBuildLoad2(inserter->ir->builder, inserter->ir->word, inserter->sum, "");
}

static LLVMValueRef sum_plus(const Inserter *inserter, uint64_t amount)
{
    return LLVMBuildAdd(inserter->ir->builder, load_sum(inserter), ir_word(inserter->ir, amount), "");
}

static void start_path(const Inserter *inserter, NodeId start)
{
    LLVMBuildStore(inserter->ir->builder, ir_word(inserter->ir, plan_start(inserter->plan, start)), inserter->sum);
}

static FrameState place_and_path(const Inserter *inserter, NodeId site)
{
    return frame_state_on_path(inserter->function, site, load_sum(inserter), inserter->plan->offset[site]);
}

static void put(const Ir *ir, Placeholder kind, FrameState state)
{
    if (options_build(BUILDS_FRAMES))
        frame_states_attach(ir, placeholder_insert(ir, kind, NULL, 0), &state, 1);
}

static void put_regain(const Ir *ir)
{
    if (options_build(BUILDS_FRAMES))
        frame_states_attach(ir, placeholder_insert(ir, PLACEHOLDER_REGAIN, NULL, 0), NULL, 0);
}

/*
 * Counts the path before `instruction`, and leaves the builder there. `after` replaces the function's frame first, so
 * that the path is never both counted and in progress.
 */
static void count_path(const Inserter *inserter, NodeId end, FrameState after, LLVMValueRef instruction)
{
    const Ir *ir = inserter->ir;
    const Layout *layout = &inserter->function->layout;
    const uint64_t offset = inserter->plan->offset[end];
    ir_before(ir, instruction);
    shortcuts_divert(inserter->shortcuts, end, load_sum(inserter), instruction);
    LLVMValueRef count = NULL;
    if (layout->bucket_bits) {
        LLVMValueRef arguments[] = {ir_word(ir, layout->counter_offset), ir_word(ir, layout->bucket_bits),
                                    sum_plus(inserter, offset), ir_word(ir, layout_is_wide(inserter->function))};
        count = placeholder_insert(ir, PLACEHOLDER_HASH, arguments, 4);
    } else {
        count = placeholder_count(ir, layout, offset, load_sum(inserter), ir_word(ir, 1));
    }
    if (options_build(BUILDS_FRAMES))
        frame_states_attach(ir, count, &after, 1);
    ir_before(ir, instruction);
}

static void insert_increments(const Inserter *inserter)
{
    const ProbePlan *plan = inserter->plan;
    for (EdgeId edge = 0; edge < inserter->function->graph->edge_count; edge++) {
        const bool is_cold = plan->numbering->is_cold[edge];
        if (!is_cold && !plan->increment[edge])
            continue;
        place_on_choice(inserter->places, inserter->ir, inserter->source, edge);
        LLVMBuildStore(inserter->ir->builder,
                       is_cold ? ir_word(inserter->ir, plan_poison(plan, edge))
                               : sum_plus(inserter, plan->increment[edge]),
                       inserter->sum);
    }
}

static void insert_loop_end(const Inserter *inserter, NodeId end)
{
    const NodeId start = inserter->function->steps[end].next;
    LLVMValueRef latch =
        place_on_back_edge(inserter->places, inserter->ir, &inserter->source->vertices[end]->last_edge);
    count_path(inserter, end, frame_state_at(inserter->function, start), latch);
    start_path(inserter, start);
    /* LLVM would peel every small loop, only because the path sum is constant after the first turn. */
    if (!shortcuts_end_at(inserter->shortcuts, end))
        shim_forbid_peeling(latch);
}

static void insert_cut(Inserter *inserter, NodeId end)
{
    LLVMValueRef anchor = inserter->source->vertices[end]->anchor;
    const NodeId start = inserter->function->steps[end].next;
    count_path(inserter, end, frame_state_at(inserter->function, start), anchor);
    if (returns_twice(anchor)) {
        g_hash_table_add(inserter->settled_calls, anchor);
        ir_before(inserter->ir, after_call(anchor));
        put_regain(inserter->ir);
        put(inserter->ir, PLACEHOLDER_SITE, frame_state_at(inserter->function, start));
    }
    start_path(inserter, start);
}

/* Nothing may follow a tail call, so its path is counted first and its frame is gone. */
static void count_before_tail_call(Inserter *inserter, LLVMValueRef call, NodeId end)
{
    g_hash_table_add(inserter->settled_calls, call);
    count_path(inserter, end, frame_state_after(inserter->function), call);
    put(inserter->ir, PLACEHOLDER_SITE, no_frame);
}

typedef enum { RESULT_RETURNED, RESULT_ACCUMULATED, RESULT_USED } ResultUse;

static ResultUse use_of_result(LLVMValueRef call)
{
    LLVMUseRef use = LLVMGetFirstUse(call);
    if (!use)
        return RESULT_RETURNED;
    LLVMValueRef user = LLVMGetUser(use);
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMRet:
    case LLVMPHI:
        return RESULT_RETURNED;
    case LLVMStore:
        return has_cost(user) ? RESULT_USED : RESULT_RETURNED;
    case LLVMAdd:
    case LLVMMul:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        return RESULT_ACCUMULATED;
    default:
        return RESULT_USED;
    }
}

/* Returns a copy of the call that is made in its place once the stack is deep. */
static LLVMValueRef copy_for_deep_stacks(const Ir *ir, LLVMValueRef call)
{
    LLVMValueRef next = LLVMGetNextInstruction(call), copy = LLVMInstructionClone(call);
    ir_before(ir, call);
    LLVMValueRef branch = ir_if_rare(ir, placeholder_insert(ir, PLACEHOLDER_IS_DEEP, NULL, 0), call);
    LLVMInsertIntoBuilder(ir->builder, copy);
    LLVMBasicBlockRef arms[] = {LLVMGetSuccessor(branch, 0), LLVMGetSuccessor(branch, 1)};
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(arms[0]), 0, shim_split_block(next));
    ir_before(ir, next);
    LLVMValueRef result = LLVMBuildPhi(ir->builder, LLVMTypeOf(call), "");
    LLVMReplaceAllUsesWith(call, result);
    LLVMAddIncoming(result, (LLVMValueRef[]){copy, call}, arms, 2);
    return copy;
}

/*
 * The optimiser makes a loop of a function that ends by calling itself, so it may go far deeper than a stack. That
 * holds for `return n + f(n - 1)` too, but users do not think of it as a tail call, so its first frames are kept.
 */
static void insert_recursive_tail_calls(Inserter *inserter)
{
    const Graph *graph = inserter->function->graph;
    const Ir *ir = inserter->ir;
    for (EdgeId id = 0; id < graph->edge_count && !inserter->source->ties->len; id++) {
        const Edge edge = graph->edges[id];
        const Vertex *vertex = inserter->source->vertices[edge.from];
        LLVMValueRef call = vertex->anchor;
        if (inserter->function->steps[edge.to].kind != STEP_RETURN || vertex->step.kind != STEP_CALL ||
            vertex->companions || !LLVMIsACallInst(call) || callee_of(call) != inserter->self || is_musttail(call) ||
            use_of_result(call) == RESULT_USED)
            continue;
        if (!inserter->counted_early) {
            inserter->counted_early = ir_variable(ir, inserter->self, ir->flag);
            ir_before(ir, shim_after_allocas(inserter->self));
            LLVMBuildStore(ir->builder, LLVMConstInt(ir->flag, 0, false), inserter->counted_early);
        }
        count_before_tail_call(
            inserter, use_of_result(call) == RESULT_ACCUMULATED ? copy_for_deep_stacks(ir, call) : call, edge.to);
        LLVMBuildStore(ir->builder, LLVMConstInt(ir->flag, 1, false), inserter->counted_early);
    }
}

static void insert_return(Inserter *inserter, NodeId end)
{
    const Ir *ir = inserter->ir;
    LLVMValueRef anchor = inserter->source->vertices[end]->anchor, previous = LLVMGetPreviousInstruction(anchor);
    if (is_musttail(previous)) {
        count_before_tail_call(inserter, previous, end);
        return;
    }
    ir_before(ir, anchor);
    if (inserter->counted_early) {
        ir_if(ir, LLVMBuildNot(ir->builder, LLVMBuildLoad2(ir->builder, ir->flag, inserter->counted_early, ""), ""),
              anchor);
        anchor = LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(ir->builder));
    }
    count_path(inserter, end, frame_state_after(inserter->function), anchor);
}

/* A path that ends in the likes of exit is counted before it does, since it has no frame to show it. */
static void insert_dead_ends(const Inserter *inserter)
{
    g_autoptr(GArray) ends = source_graph_dead_ends(inserter->source);
    for (guint i = 0; i < ends->len; i++) {
        const Edge edge = g_array_index(ends, Edge, i);
        const Vertex *last = inserter->source->vertices[edge.from];
        count_path(inserter, edge.to, no_frame, last->anchor);
    }
}

/* These become calls, or stop the program, but can carry no bundle. */
static bool starts_risky_intrinsic(const Inserter *inserter, LLVMValueRef statement)
{
    for (LLVMValueRef at = LLVMGetNextInstruction(statement); at; at = LLVMGetNextInstruction(at)) {
        if (source_graph_site(inserter->source, at) != NO_NODE)
            return false;
        if (has_variable_size(at) || may_switch_stacks(at) ||
            IS_ONE_OF(callee_name(at), "llvm.trap", "llvm.debugtrap", "llvm.eh.sjlj.longjmp"))
            return true;
    }
    return false;
}

static void insert_statement(const Inserter *inserter, NodeId node)
{
    LLVMValueRef anchor = inserter->source->vertices[node]->anchor;
    const Mark *mark = g_hash_table_lookup(inserter->source->marks->by_instruction, anchor);
    const bool is_needed = inserter->marking == MARKS_STATEMENTS || starts_risky_intrinsic(inserter, anchor);
    if (inserter->function->steps[node].site != node || (!is_needed && mark->kind != NOTE_LOOP))
        return;
    ir_before(inserter->ir, anchor);
    put(inserter->ir, PLACEHOLDER_SITE, place_and_path(inserter, node));
    if (!is_needed && inserter->marking == MARKS_LOOPS && options_build(BUILDS_FRAMES))
        add_flag_metadata(LLVMGetPreviousInstruction(anchor), BEFORE_LOOP);
}

static void insert_at_node(Inserter *inserter, NodeId node)
{
    switch (inserter->function->steps[node].kind) {
    case STEP_ENTRY:
    case STEP_CATCH:
        ir_before(inserter->ir, inserter->source->vertices[node]->anchor);
        start_path(inserter, node);
        if (!node && inserter->marking != MARKS_LOOPS)
            put(inserter->ir, PLACEHOLDER_ENTRY, place_and_path(inserter, node));
        break;
    case STEP_STATEMENT:
        insert_statement(inserter, node);
        break;
    case STEP_LOOP_END:
        insert_loop_end(inserter, node);
        break;
    case STEP_CUT_END:
        insert_cut(inserter, node);
        break;
    default:
        break;
    }
}

static void insert_at_call(const Inserter *inserter, LLVMValueRef call)
{
    const Ir *ir = inserter->ir;
    if (!is_call_site(call) || is_musttail(call) || is_terminate_block(LLVMGetInstructionParent(call)))
        return;
    ir_before(ir, call);
    FrameState state = no_frame;
    if (inserter->source) {
        if (g_hash_table_contains(inserter->settled_calls, call))
            return;
        const NodeId site = source_graph_site(inserter->source, call);
        state = site == NO_NODE ? frame_state_at(inserter->function, 0) : place_and_path(inserter, site);
    }
    /* A trace does this after the call's token. */
    if (!options_build(BUILDS_TOKENS) || !inserter->source)
        announce_ending(ir, call);
    /* A bundle would keep the likes of strlen from being hoisted out of loops, and recursion from becoming one. */
    const bool only_reads = callee_of(call) && LLVMIsDeclaration(callee_of(call)) && shim_only_reads_memory(call);
    if (inserter->source && only_reads)
        put(ir, PLACEHOLDER_SITE, state);
    else if (inserter->source || (!only_reads && callee_of(call) != inserter->self))
        frame_states_attach(ir, call, &state, inserter->source != NULL);
}

static void insert_at_calls_and_pads(const Inserter *inserter, const GPtrArray *calls)
{
    for (guint i = 0; i < calls->len; i++)
        insert_at_call(inserter, calls->pdata[i]);
    for (EACH_BLOCK(block, inserter->self)) {
        LLVMValueRef first = LLVMGetFirstInstruction(block);
        if (LLVMIsALandingPadInst(first) && !is_terminate_block(block)) {
            ir_before(inserter->ir, LLVMGetNextInstruction(first));
            put_regain(inserter->ir);
        }
    }
}

void probes_insert(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const GArray *obvious_loops,
                   Places *places, SiteMarking marking)
{
    const Numbering *warm = source->function->scheme.warm;
    g_autoptr(ProbePlan) plan = plan_on_chords(warm ? warm : source->function->numbering, source->frequencies,
                                               (const Edge *)source->ties->data, source->ties->len);
    g_autoptr(GPtrArray) calls = calls_in(function);
    g_autoptr(GHashTable) settled_calls = g_hash_table_new(NULL, NULL);
    g_autoptr(Shortcuts) shortcuts = shortcuts_new(ir, function, source, plan, obvious_loops, places);
    Inserter inserter = {
        .ir = ir,
        .self = function,
        .source = source,
        .function = source->function,
        .plan = plan,
        .marking = marking,
        .sum = ir_variable(ir, function, ir->word),
        .shortcuts = shortcuts,
        .places = places,
        .settled_calls = settled_calls,
    };
    const NodeId node_count = source->function->graph->node_count;

    function_set_probed(function);
    ir_before(ir, shim_after_allocas(function));
    insert_increments(&inserter);
    for (NodeId node = 0; node < node_count; node++)
        insert_at_node(&inserter, node);
    if (marking != MARKS_STATEMENTS && !is_coroutine(function))
        insert_recursive_tail_calls(&inserter);
    for (NodeId node = 0; node < node_count; node++)
        if (source->function->steps[node].kind == STEP_RETURN)
            insert_return(&inserter, node);
    if (options_build(BUILDS_FRAMES))
        insert_at_calls_and_pads(&inserter, calls);
    else
        insert_dead_ends(&inserter);
}

void probes_pass_through(const Ir *ir, LLVMValueRef function)
{
    g_autoptr(GPtrArray) calls = calls_in(function);
    if (options_build(BUILDS_FRAMES)) {
        insert_at_calls_and_pads(&(Inserter){.ir = ir, .self = function}, calls);
    } else if (options_build(BUILDS_TOKENS)) {
        for (guint i = 0; i < calls->len; i++)
            if (!is_musttail(calls->pdata[i]))
                announce_ending(ir, calls->pdata[i]);
    }
}
