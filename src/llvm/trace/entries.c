#include "llvm/trace/entries.h"

#include "llvm/emit/placeholders.h"
#include "llvm/trace/logs.h"

#include <llvm-c/Comdat.h>

/* Volatile, so that longjmp and the unwinder leave it as it was. */
static void log_resumptions(const Ir *ir, const TracedBody *body, LLVMValueRef entry)
{
    LLVMValueRef variable = ir_variable(ir, body->self, ir->word);
    ir_before(ir, LLVMGetNextInstruction(entry));
    LLVMSetVolatile(LLVMBuildStore(ir->builder, placeholder_insert(ir, PLACEHOLDER_DEPTH, NULL, 0), variable), true);
    for (guint i = 0; i < body->resumptions->len; i++) {
        ir_before(ir, body->resumptions->pdata[i]);
        if (body->function->steps[constant_operand(body->resumptions->pdata[i], 0)].kind == STEP_CATCH)
            placeholder_insert(ir, PLACEHOLDER_ACQUIRE, NULL, 0);
        LLVMValueRef depth = LLVMBuildLoad2(ir->builder, ir->word, variable, "");
        LLVMSetVolatile(depth, true);
        log_note(ir, TOKEN_RESUME, LLVMGetOperand(body->resumptions->pdata[i], 0),
                 LLVMBuildOr(ir->builder, depth, ir_word(ir, body->function->fingerprint << DEPTH_BITS), ""));
        LLVMInstructionEraseFromParent(body->resumptions->pdata[i]);
    }
}

static void log_entry_and_returns(const Ir *ir, const TracedBody *body)
{
    ir_before(ir, shim_after_allocas(body->self));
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

static void make_direct(LLVMValueRef function, const TracedBody *body)
{
    g_autofree char *mark = g_strdup_printf("%u", route_checkpoint(body->function, 0));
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
        const TracedBody *body = &g_array_index(bodies, TracedBody, i);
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
