#include "llvm/lower/cursors.h"

#include "llvm/emit/placeholders.h"

static bool is_direct(LLVMValueRef function)
{
    return function && tag_of(function, DIRECT_TAG);
}

static bool uses_cursor(LLVMValueRef function)
{
    g_autoptr(GPtrArray) calls = calls_in(function);
    for (guint i = 0; i < calls->len; i++)
        if (placeholder_is_for_traces(placeholder_of(calls->pdata[i])) || is_direct(callee_of(calls->pdata[i])))
            return true;
    return false;
}

static void put(const Ir *ir, Placeholder kind, LLVMValueRef before)
{
    ir_before(ir, before);
    placeholder_insert(ir, kind, NULL, 0);
}

/* Gives a call that only jumps on to a return one of its own, so that it can still become a jump. */
static void pull_return_up(LLVMValueRef call)
{
    LLVMValueRef jump = LLVMGetNextInstruction(call);
    if (!LLVMIsABranchInst(jump) || LLVMIsConditional(jump))
        return;
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetSuccessor(jump, 0));
    if (LLVMIsAReturnInst(LLVMIsAPHINode(first) ? LLVMGetNextInstruction(first) : first))
        shim_fold_return(jump);
}

static void pass_to_callees(const Ir *ir, LLVMValueRef function, GHashTable *cursors)
{
    g_autoptr(GPtrArray) calls = calls_in(function);
    for (guint i = 0; i < calls->len; i++) {
        LLVMValueRef call = calls->pdata[i];
        if (!is_direct(callee_of(call)) || !g_hash_table_contains(cursors, callee_of(call)))
            continue;
        put(ir, PLACEHOLDER_SAVE, call);
        pull_return_up(call);
        if (!LLVMIsAReturnInst(LLVMGetNextInstruction(call)))
            put(ir, PLACEHOLDER_RELOAD, after_call(call));
    }
}

/* It needs none if it logs before anything can fault. */
static void checkpoint_entry(const Ir *ir, LLVMValueRef function)
{
    LLVMValueRef start = shim_after_allocas(function), at = start;
    while (LLVMIsACastInst(at) || LLVMIsAGetElementPtrInst(at) || LLVMIsACmpInst(at))
        at = LLVMGetNextInstruction(at);
    if (placeholder_of(at) == PLACEHOLDER_BYTE)
        return;
    ir_before(ir, start);
    LLVMValueRef checkpoint = ir_word(ir, g_ascii_strtoull(tag_of(function, DIRECT_TAG), NULL, 10));
    placeholder_insert(ir, PLACEHOLDER_CHECKPOINT, &checkpoint, 1);
}

static void take_from_caller(const Ir *ir, LLVMValueRef function, GHashTable *cursors)
{
    put(ir, PLACEHOLDER_RELOAD, shim_after_allocas(function));
    for (EACH_BLOCK(block, function)) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block), callee = callee_of(LLVMGetPreviousInstruction(last));
        if (LLVMIsAReturnInst(last) && !(is_direct(callee) && g_hash_table_contains(cursors, callee)))
            put(ir, PLACEHOLDER_SAVE, last);
    }
}

GHashTable *cursors_give(const Ir *ir, bool optimizing)
{
    GHashTable *cursors = g_hash_table_new(NULL, NULL);
    for (EACH_FUNCTION(function, ir->module)) {
        if (optimizing && is_direct(function))
            checkpoint_entry(ir, function);
        if (uses_cursor(function))
            g_hash_table_insert(cursors, function, ir_variable(ir, function, ir->word));
    }
    for (EACH_FUNCTION(function, ir->module)) {
        if (!g_hash_table_contains(cursors, function))
            continue;
        pass_to_callees(ir, function, cursors);
        if (is_direct(function))
            take_from_caller(ir, function, cursors);
    }
    return cursors;
}
