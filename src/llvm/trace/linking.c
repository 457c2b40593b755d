#include "llvm/trace/linking.h"

#include "llvm/probes/insert.h"
#include "llvm/source/idioms.h"
#include "llvm/trace/logs.h"

#include <llvm-c/Comdat.h>

#define DIRECT_TAG "footpath-direct" /* On a function with its mark, and on the calls to it. */

static LLVMValueRef current_depth(const Ir *ir)
{
    return placeholder_insert(ir, PLACEHOLDER_DEPTH, NULL, 0);
}

/* A context is named by an address on its stack. */
static void guard_switch(const Ir *ir, const Body *body, LLVMValueRef call)
{
    LLVMValueRef variable = ir_variable(ir, body->self, ir->byte);
    ir_before(ir, call);
    LLVMValueRef depth = current_depth(ir), name = LLVMBuildPtrToInt(ir->builder, variable, ir->word, "");
    log_note(ir, TOKEN_PARK, NULL, name);
    ir_before(ir, after_call(call));
    log_note(ir, TOKEN_UNPARK, depth, name);
}

/* Code without probes may catch an exception or a longjmp, and return with its callbacks still open. */
static void guard_against_strays(const Ir *ir, LLVMValueRef call)
{
    LLVMValueRef callee = callee_of(call);
    if ((callee && shim_is_library_function(callee)) || returns_twice(call) || shim_call_has(call, "noreturn"))
        return;
    ir_before(ir, call);
    LLVMValueRef depth = current_depth(ir);
    ir_before(ir, after_call(call));
    placeholder_insert(ir, PLACEHOLDER_STRAYS, &depth, 1);
}

void guard_calls(const Ir *ir, const Body *body)
{
    for (guint i = 0; i < body->sites->len; i++) {
        const Site *site = &g_array_index(body->sites, Site, i);
        if (site->kind == CALL_KNOWN)
            set_tag(site->call, DIRECT_TAG, "");
        if (site->kind == CALL_KNOWN || site->kind == CALL_QUIET || is_musttail(site->call))
            continue;
        if (g_str_equal(callee_name(site->call), "swapcontext"))
            guard_switch(ir, body, site->call);
        else
            guard_against_strays(ir, site->call);
        announce_ending(ir, site->call);
    }
}

void log_cleanups(const Ir *ir, const Body *body, TracePlan *plan)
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
        log_note(ir, TOKEN_CLEANUP_CALL, ir_word(ir, index), NULL);
    }
    for (EACH_BLOCK(block, body->self)) {
        if (body->cleanup_calls->len && LLVMIsALandingPadInst(LLVMGetFirstInstruction(block)) &&
            !is_terminate_block(block)) {
            ir_before(ir, shim_first_insertion_point(block));
            log_note(ir, TOKEN_CLEANUP, NULL, ir_word(ir, body->function->fingerprint));
        }
    }
}

/* Volatile, so that longjmp and the unwinder leave it as it was. */
static void log_resumptions(const Ir *ir, const Body *body, LLVMValueRef entry)
{
    LLVMValueRef variable = ir_variable(ir, body->self, ir->word);
    ir_before(ir, LLVMGetNextInstruction(entry));
    LLVMSetVolatile(LLVMBuildStore(ir->builder, current_depth(ir), variable), true);
    for (guint i = 0; i < body->resumptions->len; i++) {
        ir_before(ir, body->resumptions->pdata[i]);
        LLVMValueRef depth = LLVMBuildLoad2(ir->builder, ir->word, variable, "");
        LLVMSetVolatile(depth, true);
        log_note(ir, TOKEN_RESUME, LLVMGetOperand(body->resumptions->pdata[i], 0), depth);
        LLVMInstructionEraseFromParent(body->resumptions->pdata[i]);
    }
}

static void log_entry_and_returns(const Ir *ir, const Body *body)
{
    ir_before(ir, shim_after_allocas(body->self));
    if (LLVMCountParams(body->self) && is_address_taken(body->self) && may_handle_signals(body->self))
        placeholder_insert(ir, PLACEHOLDER_INTERRUPT, NULL, 0);
    LLVMValueRef entry = placeholder_insert(ir, PLACEHOLDER_ENTER, (LLVMValueRef[]){ir_word(ir, body->index)}, 1);
    add_attribute(entry, "nomerge");
    if (body->resumptions->len)
        log_resumptions(ir, body, entry);
    for (EACH_BLOCK(block, body->self)) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block), previous = LLVMGetPreviousInstruction(last);
        if (!LLVMIsAReturnInst(last))
            continue;
        ir_before(ir, is_musttail(previous) ? previous : last);
        placeholder_insert(ir, PLACEHOLDER_LEAVE, NULL, 0);
    }
}

static void make_direct(LLVMValueRef function, const Body *body)
{
    g_autofree char *mark = g_strdup_printf("%u", route_mark(body->function, 0));
    set_tag(function, DIRECT_TAG, mark);
    LLVMSetComdat(function, NULL);
    LLVMSetLinkage(function, LLVMInternalLinkage);
}

static void redirect_calls(LLVMValueRef from, LLVMValueRef to)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    for (LLVMUseRef use = LLVMGetFirstUse(from); use; use = LLVMGetNextUse(use))
        if (callee_of(LLVMGetUser(use)) == from && tag_of(LLVMGetUser(use), DIRECT_TAG))
            g_ptr_array_add(calls, LLVMGetUser(use));
    for (guint i = 0; i < calls->len; i++)
        LLVMSetOperand(calls->pdata[i], (unsigned)LLVMGetNumOperands(calls->pdata[i]) - 1, to);
}

void separate_entries(const Ir *ir, const GArray *bodies)
{
    for (guint i = 0; i < bodies->len; i++) {
        const Body *body = &g_array_index(bodies, Body, i);
        if (body->is_called_directly && !body->is_entered) {
            make_direct(body->self, body);
            continue;
        }
        if (body->is_called_directly) {
            LLVMValueRef copy = shim_clone_function(body->self);
            g_autofree char *name = g_strconcat(name_of(body->self), ".direct", NULL);
            LLVMSetValueName2(copy, name, strlen(name));
            make_direct(copy, body);
            redirect_calls(body->self, copy);
        }
        log_entry_and_returns(ir, body);
    }
}

bool function_is_direct(LLVMValueRef function)
{
    return tag_of(function, DIRECT_TAG);
}

uint8_t function_entry_mark(LLVMValueRef function)
{
    return function_is_direct(function) ? (uint8_t)g_ascii_strtoull(tag_of(function, DIRECT_TAG), NULL, 10) : 0;
}
