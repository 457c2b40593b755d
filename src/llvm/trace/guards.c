#include "llvm/trace/guards.h"

#include "llvm/emit/placeholders.h"
#include "llvm/emit/runtime.h"
#include "llvm/source/idioms.h"
#include "llvm/trace/logs.h"

static LLVMValueRef current_depth(const Ir *ir)
{
    return placeholder_insert(ir, PLACEHOLDER_DEPTH, NULL, 0);
}

/* A context is named by an address on its stack. */
static void guard_switch(const Ir *ir, const TracedBody *body, LLVMValueRef call)
{
    LLVMValueRef variable = ir_variable(ir, body->self, ir->byte);
    ir_before(ir, call);
    LLVMValueRef depth = current_depth(ir), name = LLVMBuildPtrToInt(ir->builder, variable, ir->word, "");
    log_note(ir, TOKEN_PARK, NULL, name);
    ir_before(ir, after_call(call));
    log_note(ir, TOKEN_UNPARK, depth, name);
}

/* Code without probes may catch an exception or a longjmp, and return with its callbacks still open. */
static void guard_against_abandoned(const Ir *ir, LLVMValueRef call)
{
    LLVMValueRef callee = callee_of(call);
    if ((callee && shim_is_library_function(callee)) || returns_twice(call) || shim_call_has(call, "noreturn"))
        return;
    ir_before(ir, call);
    LLVMValueRef depth = current_depth(ir);
    ir_before(ir, after_call(call));
    placeholder_insert(ir, PLACEHOLDER_ABANDONED, &depth, 1);
}

/* What is put in later comes nearer to the call, on both sides. */
static void guard_call_out(const Ir *ir, const TracedBody *body, LLVMValueRef call)
{
    /* The likes of strlen call nothing back, so the cursor can stay held. */
    if (callee_of(call) && shim_is_library_function(callee_of(call)) && shim_only_reads_memory(call))
        return;
    if (g_str_equal(callee_name(call), "swapcontext"))
        guard_switch(ir, body, call);
    else
        guard_against_abandoned(ir, call);
    ir_before(ir, call);
    placeholder_insert(ir, PLACEHOLDER_RELEASE, NULL, 0);
    ir_before(ir, after_call(call));
    placeholder_insert(ir, PLACEHOLDER_ACQUIRE, NULL, 0);
    announce_ending(ir, call);
}

/* Whether no call, decision or turn comes between the call and its function's return. */
static bool is_last(const Function *function, const Site *site)
{
    const Graph *graph = function->graph;
    NodeId node = g_array_index(site->tag.nodes, NodeId, 0);
    if (site->tag.nodes->len > 1 || function->steps[node].kind != STEP_CALL)
        return false;
    do
        node = graph->edges[graph->first_edge[node]].to;
    while (function->steps[node].kind == STEP_STATEMENT && graph_out_degree(graph, node) == 1);
    return function->steps[node].kind == STEP_RETURN;
}

/* Whether it may end in a call out of the unit. Past a few levels of callees, it is taken to. */
static bool may_end_in_jump(const TracedBody *body, const GArray *bodies, unsigned states)
{
    for (guint i = 0; i < body->sites->len; i++) {
        const Site *site = &g_array_index(body->sites, Site, i);
        if (site->kind != CALL_QUIET && is_last(body->function, site) &&
            (site->kind != CALL_KNOWN || !states ||
             may_end_in_jump(&g_array_index(bodies, TracedBody, site->target), bodies, states - 1)))
            return true;
    }
    return false;
}

void guard_calls(const Ir *ir, const TracedBody *body, const GArray *bodies)
{
    for (guint i = 0; i < body->sites->len; i++) {
        const Site *site = &g_array_index(body->sites, Site, i);
        if (site->kind == CALL_QUIET || is_musttail(site->call))
            continue;
        if (!is_last(body->function, site) &&
            (site->kind != CALL_KNOWN ||
             may_end_in_jump(&g_array_index(bodies, TracedBody, site->target), bodies, 2))) {
            ir_before(ir, after_call(site->call));
            placeholder_insert(ir, PLACEHOLDER_GOES_ON, NULL, 0);
        }
        if (site->kind == CALL_KNOWN)
            set_tag(site->call, DIRECT_TAG, "");
        else
            guard_call_out(ir, body, site->call);
    }
}

/* An exception comes from a call out of the unit, so nothing holds the cursor until it is caught. */
static void log_aside(const Ir *ir, TokenKind kind, uint64_t small, uint64_t large)
{
    placeholder_insert(ir, PLACEHOLDER_ASIDE,
                       (LLVMValueRef[]){ir_word(ir, kind), ir_word(ir, small), ir_word(ir, large)}, 3);
}

void log_cleanups(const Ir *ir, const TracedBody *body, TracePlan *plan)
{
    for (guint i = 0; i < body->cleanup_calls->len; i++) {
        LLVMValueRef callee = callee_of(body->cleanup_calls->pdata[i]);
        if (callee && function_is_probed(callee))
            continue;
        const char *name = name_called(body->cleanup_calls->pdata[i]);
        guint index = plan->cleanup_names->len;
        if (!g_ptr_array_find(plan->cleanup_names, name, &index))
            g_ptr_array_add(plan->cleanup_names, (void *)name);
        ir_before(ir, body->cleanup_calls->pdata[i]);
        log_aside(ir, TOKEN_CLEANUP_CALL, index, 0);
    }
    for (EACH_BLOCK(block, body->self)) {
        if (body->cleanup_calls->len && LLVMIsALandingPadInst(LLVMGetFirstInstruction(block)) &&
            !is_terminate_block(block)) {
            ir_before(ir, shim_first_insertion_point(block));
            log_aside(ir, TOKEN_CLEANUP, 0, body->function->fingerprint);
        }
    }
}
