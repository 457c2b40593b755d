#include "llvm/optimize/inlining.h"

#include "base/cxx_names.h"
#include "llvm/optimize/contexts.h"
#include "llvm/optimize/prices.h"
#include "llvm/shim/transforms.h"

#define BLOCK_MARK "footpath.block"

enum { MOST_SPLICED_ROUTES = 1 << 15, MOST_TRIES = 64 };

#define LEAST_RULED_OUT 0.1

/* Of a function or a call. */
static bool passes_on_stack(LLVMValueRef owner, unsigned argument_count)
{
    for (unsigned i = 0; i < argument_count; i++)
        if (type_passed(owner, i, "byval"))
            return true;
    return false;
}

/* Calls through pointers are known by their own function's sites. And hooks for entry and exit are yet to be added. */
static bool is_suitable(const Body *callee)
{
    if (tag_of(callee->function, "instrument-function-entry") || tag_of(callee->function, "instrument-function-exit"))
        return false;
    bool grows_frame = passes_on_stack(callee->function, LLVMCountParams(callee->function));
    for (EACH_BLOCK(block, callee->function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            if (is_call(instruction) && !callee_of(instruction))
                return false;
            grows_frame |= LLVMIsAAllocaInst(instruction) ||
                           (is_call(instruction) && passes_on_stack(instruction, LLVMGetNumArgOperands(instruction)));
        }
    }
    return has_attribute(callee->function, "alwaysinline") ||
           (!grows_frame && body_size(callee) <= LARGEST_INLINED / 2);
}

/* Nothing if the callee is inlined in any case, or goes with its last call. */
static int64_t growth_of(const Body *callee)
{
    LLVMValueRef function = callee->function;
    const bool is_last = LLVMGetLinkage(function) == LLVMInternalLinkage && !LLVMGetNextUse(LLVMGetFirstUse(function));
    return is_last || has_attribute(function, "alwaysinline") ? 0 : body_size(callee);
}

static double part_of_calls(const Body *caller, LLVMValueRef call, const Body *callee)
{
    return MIN(1, caller->runs[body_node_of(caller, call)] / MAX(callee->runs[0], 1));
}

static bool is_hot(const Body *caller, LLVMValueRef call)
{
    const NodeId site = body_node_of(caller, call);
    return site != NO_NODE && caller->runs[site] >= (double)caller->unit->thresholds.hot;
}

static LLVMValueRef dearest_call(const Body *caller, GHashTable *bodies, GHashTable *tried)
{
    g_autoptr(GPtrArray) calls = calls_in(caller->function);
    LLVMValueRef dearest = NULL;
    double most = LEAST_TRANSFORMED_SHARE;
    for (guint i = 0; i < calls->len; i++) {
        LLVMValueRef call = calls->pdata[i];
        const Body *callee = g_hash_table_lookup(bodies, callee_of(call));
        if (!callee || callee == caller || !LLVMIsACallInst(call) || g_hash_table_contains(tried, call) ||
            !is_hot(caller, call) || part_of_calls(caller, call, callee) * callee->share < most)
            continue;
        dearest = call;
        most = part_of_calls(caller, call, callee) * callee->share;
    }
    return dearest;
}

static void mark_block(const Ir *ir, LLVMValueRef before, NodeId node)
{
    ir_before(ir, before);
    ir_call(ir, BLOCK_MARK, ir->nothing, (LLVMValueRef[]){ir_word(ir, node)}, 1);
}

/* A block that several have become ends as the last of them did. */
static void read_marks(Body *caller, LLVMBasicBlockRef *blocks, const BlockOrigin *origins)
{
    g_autoptr(GPtrArray) calls = calls_in(caller->function);
    LLVMValueRef marker = LLVMGetNamedFunction(caller->ir->module, BLOCK_MARK);
    for (guint i = 0; i < calls->len; i++) {
        if (callee_of(calls->pdata[i]) != marker)
            continue;
        const uint64_t node = constant_operand(calls->pdata[i], 0);
        blocks[node] = LLVMGetInstructionParent(calls->pdata[i]);
        body_set_origin(caller, blocks[node], origins[node]);
    }
    while (LLVMGetFirstUse(marker))
        LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(marker)));
    LLVMDeleteFunction(marker);
}

/* LLVM drops and merges blocks as it copies them, so each has a mark to be found by. */
static bool inline_call(Body *caller, LLVMValueRef call, const Body *callee, const GArray *routes)
{
    const NodeId offset = caller->graph->node_count, after = offset + callee->graph->node_count;
    g_autofree LLVMBasicBlockRef *blocks = g_new0(LLVMBasicBlockRef, after + 1);
    g_autofree BlockOrigin *origins = g_new0(BlockOrigin, after + 1);
    for (NodeId node = 0; node < offset; node++)
        blocks[node] = caller->blocks[node];
    for (NodeId node = offset; node < after; node++) {
        origins[node] = *body_origin(callee, node - offset);
        mark_block(caller->ir, shim_first_insertion_point(callee->blocks[node - offset]), node);
    }
    origins[after] = *body_origin(caller, body_node_of(caller, call));
    mark_block(caller->ir, LLVMGetNextInstruction(call), after);
    const bool is_inlined = shim_inline(call);
    read_marks(caller, blocks, origins);
    if (is_inlined)
        body_refresh(caller, routes, blocks);
    body_verify(caller, TECHNIQUE_CONTEXTS);
    return is_inlined;
}

/* Returns whether the call is gone. */
static bool try_call(Body *caller, LLVMValueRef call, Body *callee, void *analyses)
{
    if ((size_t)caller->routes->len * callee->routes->len > MOST_SPLICED_ROUTES || !is_suitable(callee) ||
        !shim_may_inline(call, analyses))
        return false;
    const CallContext context = call_context_of(caller, call, callee);
    g_autoptr(GArray) routes = context.routes;
    if (context.ruled_out < LEAST_RULED_OUT)
        return false;
    const int64_t growth = growth_of(callee);
    const bool fits = growth <= caller->unit->budget;
    remark(call, TECHNIQUE_CONTEXTS, fits, "this call rules out %.0f%% of the usual paths of %s, %s",
           100 * MIN(context.ruled_out, 0.99), symbol_name(name_of(callee->function), false),
           fits ? "which is inlined here with weights of its own"
                : "but a copy is over the budget of --footpath-growth");
    const double part = part_of_calls(caller, call, callee);
    if (!fits || !inline_call(caller, call, callee, routes))
        return false;
    caller->unit->budget -= growth;
    caller->share += part * callee->share;
    body_scale(callee, 1 - part);
    return true;
}

void inline_in_context(Body *caller, GHashTable *bodies, void *analyses)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    LLVMValueRef call = NULL;
    /* A caller that does little work itself still has its variables on the stack. */
    if (!g_hash_table_contains(bodies, caller->function) && dearest_call(caller, bodies, tried))
        shim_make_ssa(caller->function, analyses);
    for (unsigned tries = 0; tries < MOST_TRIES && (call = dearest_call(caller, bodies, tried)); tries++) {
        if (!try_call(caller, call, g_hash_table_lookup(bodies, callee_of(call)), analyses))
            g_hash_table_add(tried, call);
    }
}
