#include "llvm/probes/insert.h"

#include "format/layout.h"
#include "llvm/source/idioms.h"

typedef struct {
    const Ir *ir;
    LLVMValueRef self;
    const SourceGraph *source; /* Null in a function without probes. */
    const Function *function;
    const ProbePlan *plan;
    bool optimizing;
    LLVMValueRef sum;           /* The variable that holds the path sum. */
    LLVMValueRef counted_early; /* A variable that is set once the path has been counted before a recursive call. */
    GHashTable *edge_points;    /* By IrEdge: the instruction before which its probes go. */
    GHashTable *settled_calls;  /* Those that must not be given a site. */
} Inserter;

static const Level no_frame = {0, NULL};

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

static Level place_alone(const Inserter *inserter, NodeId site)
{
    return (Level){layout_site_cell(inserter->function, site, false), NULL};
}

static Level place_and_path(const Inserter *inserter, NodeId site)
{
    const Cell cell = layout_site_cell(inserter->function, site, true);
    const uint64_t offset = inserter->plan->offset[site];
    if (layout_is_wide(inserter->function))
        return (Level){cell, sum_plus(inserter, offset)};
    return (Level){cell + (offset << CELL_KIND_BITS), load_sum(inserter)};
}

static void put(const Ir *ir, Placeholder kind, Level level)
{
    levels_attach(ir, placeholder_insert(ir, kind, NULL, 0), &level, 1);
}

static void put_regain(const Ir *ir)
{
    levels_attach(ir, placeholder_insert(ir, PLACEHOLDER_REGAIN, NULL, 0), NULL, 0);
}

/* `after` replaces the function's frame first, so that the path is never both counted and in progress. */
static void count_path(const Inserter *inserter, NodeId end, Level after)
{
    const Ir *ir = inserter->ir;
    const Layout *layout = &inserter->function->layout;
    const uint64_t offset = inserter->plan->offset[end];
    LLVMValueRef count = NULL;
    if (layout->bucket_bits) {
        LLVMValueRef arguments[] = {ir_word(ir, layout->counter_offset), ir_word(ir, layout->bucket_bits),
                                    sum_plus(inserter, offset), ir_word(ir, layout_is_wide(inserter->function))};
        count = placeholder_insert(ir, PLACEHOLDER_HASH, arguments, 4);
    } else {
        LLVMValueRef arguments[] = {ir_word(ir, layout->counter_offset / sizeof(uint64_t) + offset), load_sum(inserter),
                                    ir_word(ir, 1)};
        count = placeholder_insert(ir, PLACEHOLDER_COUNT, arguments, 3);
    }
    levels_attach(ir, count, &after, 1);
}

/* Loop hints belong to the branch that closes the loop. */
static void move_loop_hints(const Ir *ir, LLVMValueRef from, LLVMValueRef to)
{
    static const char name[] = "llvm.loop";
    const unsigned kind = LLVMGetMDKindIDInContext(ir->context, name, sizeof name - 1);
    LLVMSetMetadata(to, kind, LLVMGetMetadata(from, kind));
    LLVMSetMetadata(from, kind, NULL);
}

static void move_to_edge(Inserter *inserter, const IrEdge *edge)
{
    LLVMValueRef point = g_hash_table_lookup(inserter->edge_points, edge);
    if (!point) {
        point = LLVMGetBasicBlockTerminator(edge->from);
        if (!LLVMIsABranchInst(point) || LLVMIsConditional(point))
            point = LLVMGetBasicBlockTerminator(shim_split_edge(edge->from, edge->to));
        g_hash_table_insert(inserter->edge_points, (void *)edge, point);
    }
    ir_before(inserter->ir, point);
}

static void insert_increments(Inserter *inserter)
{
    const Graph *graph = inserter->function->graph;
    for (EdgeId edge = 0; edge < graph->edge_count; edge++) {
        if (!inserter->plan->increment[edge])
            continue;
        const NodeId node = graph->edges[edge].from;
        const GArray *links = inserter->source->vertices[node]->links;
        move_to_edge(inserter, &g_array_index(links, Link, edge - graph->first_edge[node]).edge);
        LLVMBuildStore(inserter->ir->builder, sum_plus(inserter, inserter->plan->increment[edge]), inserter->sum);
    }
}

static void insert_loop_end(Inserter *inserter, NodeId end)
{
    const IrEdge *edge = &inserter->source->vertices[end]->last_edge;
    const NodeId start = inserter->function->steps[end].next;
    move_to_edge(inserter, edge);
    count_path(inserter, end, place_alone(inserter, start));
    start_path(inserter, start);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(edge->from),
                 latch = g_hash_table_lookup(inserter->edge_points, edge);
    if (branch != latch)
        move_loop_hints(inserter->ir, branch, latch);
    /* LLVM would peel every small loop, only because the path sum is constant after the first turn. */
    shim_forbid_peeling(latch);
}

static void insert_cut(Inserter *inserter, NodeId end)
{
    LLVMValueRef anchor = inserter->source->vertices[end]->anchor;
    const NodeId start = inserter->function->steps[end].next;
    ir_before(inserter->ir, anchor);
    count_path(inserter, end, place_alone(inserter, start));
    if (returns_twice(anchor)) {
        g_hash_table_add(inserter->settled_calls, anchor);
        ir_before(inserter->ir, after_call(anchor));
        put_regain(inserter->ir);
        put(inserter->ir, PLACEHOLDER_MARK, place_alone(inserter, start));
    }
    start_path(inserter, start);
}

/* Nothing may follow a tail call, so its path is counted first and its frame is gone. */
static void count_before_tail_call(Inserter *inserter, LLVMValueRef call, NodeId end)
{
    g_hash_table_add(inserter->settled_calls, call);
    ir_before(inserter->ir, call);
    count_path(inserter, end, no_frame);
    put(inserter->ir, PLACEHOLDER_MARK, no_frame);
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
    if (inserter->counted_early)
        ir_if(ir, LLVMBuildNot(ir->builder, LLVMBuildLoad2(ir->builder, ir->flag, inserter->counted_early, ""), ""),
              anchor);
    count_path(inserter, end, no_frame);
}

/* These become calls, or stop the program, but can carry no bundle. */
static bool starts_risky_intrinsic(const Inserter *inserter, LLVMValueRef statement)
{
    for (LLVMValueRef at = LLVMGetNextInstruction(statement); at; at = LLVMGetNextInstruction(at)) {
        if (source_graph_site(inserter->source, at) != NO_NODE)
            return false;
        if ((LLVMIsAMemIntrinsic(at) && !LLVMIsAConstant(LLVMGetOperand(at, 2))) ||
            g_str_equal(callee_name(at), "llvm.trap"))
            return true;
    }
    return false;
}

static void insert_statement(const Inserter *inserter, NodeId node)
{
    LLVMValueRef anchor = inserter->source->vertices[node]->anchor;
    const Mark *mark = g_hash_table_lookup(inserter->source->marks->by_instruction, anchor);
    if (inserter->function->steps[node].site != node ||
        (inserter->optimizing && mark->kind != NOTE_LOOP && !starts_risky_intrinsic(inserter, anchor)))
        return;
    ir_before(inserter->ir, anchor);
    put(inserter->ir, PLACEHOLDER_MARK, place_and_path(inserter, node));
}

static void insert_at_node(Inserter *inserter, NodeId node)
{
    switch (inserter->function->steps[node].kind) {
    case STEP_ENTRY:
    case STEP_CATCH:
        ir_before(inserter->ir, inserter->source->vertices[node]->anchor);
        start_path(inserter, node);
        if (!node)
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

static bool ends_process_on_purpose(const char *name)
{
    static const char *const names[] = {"_exit",  "_Exit",  "quick_exit", "execl",   "execle",   "execlp", "execv",
                                        "execve", "execvp", "execvpe",    "fexecve", "execveat", "daemon", NULL};
    return g_strv_contains(names, name);
}

static void set_ending(const Ir *ir, bool on_purpose)
{
    LLVMValueRef argument = LLVMConstInt(LLVMInt32TypeInContext(ir->context), on_purpose, false);
    ir_call(ir, "footpath_set_ending", ir->nothing, &argument, 1);
}

/* Tells the runtime of the calls that it cannot see for itself. */
static void announce_call(const Inserter *inserter, LLVMValueRef call)
{
    const Ir *ir = inserter->ir;
    if (ends_process_on_purpose(callee_name(call))) {
        set_ending(ir, true);
        ir_before(ir, after_call(call));
        set_ending(ir, false);
    } else if (inserter->source &&
               (g_str_equal(callee_name(call), "swapcontext") || g_str_equal(callee_name(call), "setcontext"))) {
        ir_call(ir, "footpath_leave_context", ir->nothing, NULL, 0);
        ir_before(ir, after_call(call));
        placeholder_insert(ir, PLACEHOLDER_SWITCH_BACK, NULL, 0);
    } else if (inserter->source && g_str_equal(callee_name(call), "makecontext")) {
        ir_call(ir, "footpath_make_context", ir->nothing, (LLVMValueRef[]){LLVMGetOperand(call, 0)}, 1);
    }
}

static void insert_at_call(const Inserter *inserter, LLVMValueRef call)
{
    const Ir *ir = inserter->ir;
    if (!is_call_site(call) || is_musttail(call) || is_terminate_block(LLVMGetInstructionParent(call)))
        return;
    ir_before(ir, call);
    Level level = no_frame;
    if (inserter->source) {
        if (g_hash_table_contains(inserter->settled_calls, call))
            return;
        const NodeId site = source_graph_site(inserter->source, call);
        level = site == NO_NODE ? place_alone(inserter, 0) : place_and_path(inserter, site);
    }
    announce_call(inserter, call);
    /* A bundle would keep the likes of strlen from being hoisted out of loops, and recursion from becoming one. */
    const bool only_reads = callee_of(call) && LLVMIsDeclaration(callee_of(call)) && shim_only_reads_memory(call);
    if (inserter->source && only_reads)
        put(ir, PLACEHOLDER_MARK, level);
    else if (inserter->source || (!only_reads && callee_of(call) != inserter->self))
        levels_attach(ir, call, &level, inserter->source != NULL);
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

void probes_insert(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const ProbePlan *plan,
                   bool optimizing)
{
    g_autoptr(GPtrArray) calls = calls_in(function);
    g_autoptr(GHashTable) edge_points = g_hash_table_new(ir_edge_hash, ir_edge_equal);
    g_autoptr(GHashTable) settled_calls = g_hash_table_new(NULL, NULL);
    Inserter inserter = {
        ir,   function,    source,       source->function, plan, optimizing, ir_variable(ir, function, ir->word),
        NULL, edge_points, settled_calls};
    const NodeId node_count = source->function->graph->node_count;

    function_set_probed(function);
    insert_increments(&inserter);
    for (NodeId node = 0; node < node_count; node++)
        insert_at_node(&inserter, node);
    if (optimizing && !is_coroutine(function))
        insert_recursive_tail_calls(&inserter);
    for (NodeId node = 0; node < node_count; node++)
        if (source->function->steps[node].kind == STEP_RETURN)
            insert_return(&inserter, node);
    insert_at_calls_and_pads(&inserter, calls);
}

void probes_pass_through(const Ir *ir, LLVMValueRef function)
{
    g_autoptr(GPtrArray) calls = calls_in(function);
    insert_at_calls_and_pads(&(Inserter){.ir = ir, .self = function}, calls);
}

/* A declaration may have probes wherever it is defined, unless it belongs to the C or C++ library. */
static bool may_have_probes(LLVMValueRef function, GHashTable *probed)
{
    const char *name = name_of(function);
    if (!LLVMIsDeclaration(function))
        return g_hash_table_contains(probed, function);
    return !g_str_has_prefix(name, "llvm.") && !g_str_has_prefix(name, "__") && !g_str_has_prefix(name, "_ZSt") &&
           !g_str_has_prefix(name, "_ZNSt") && !g_str_has_prefix(name, "_ZNKSt") && !shim_is_library_function(function);
}

void probes_admit_effects(LLVMModuleRef module, GHashTable *probed)
{
    for (EACH_FUNCTION(function, module)) {
        if (!may_have_probes(function, probed))
            continue;
        shim_admit_effects(function, false);
        for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
            if (callee_of(LLVMGetUser(use)) == function)
                shim_admit_effects(LLVMGetUser(use), false);
    }
}
