#include "llvm/source/idioms.h"

static bool has_any_prefix(const char *name, const char *const *prefixes)
{
    while (*prefixes && (*name != **prefixes || !g_str_has_prefix(name, *prefixes)))
        prefixes++;
    return *prefixes;
}

bool is_cleanup_slot(LLVMValueRef address)
{
    return LLVMIsAAllocaInst(address) && g_str_equal(name_of(address), "cleanup.dest.slot");
}

/* Lifetime markers, which only optimised builds have, bring these variables with them. */
static bool is_bookkeeping(LLVMValueRef address)
{
    static const char *const names[] = {"cleanup.", "cond-cleanup.", "tmp.exprcleanup", "retval", NULL};
    return LLVMIsAAllocaInst(address) && has_any_prefix(name_of(address), names);
}

bool is_fake_read(LLVMValueRef load)
{
    LLVMUseRef use = LLVMGetFirstUse(load);
    return use && g_str_has_prefix(callee_name(LLVMGetUser(use)), "llvm.fake.use");
}

bool has_cost(LLVMValueRef instruction)
{
    static const char *const hints[] = {
        "llvm.lifetime.",
        "llvm.annotation.",
        "llvm.var.annotation.",
        "llvm.assume",
        "llvm.invariant.",
        "llvm.expect.",
        "llvm.dbg.",
        "llvm.is.constant.",
        "llvm.objectsize.",
        "llvm.coro.",
        "llvm.instrprof.",
        "llvm.trap",
        "llvm.fake.use",
        NULL,
    };
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca:
    case LLVMPHI:
    case LLVMBr:
    case LLVMSwitch:
    case LLVMIndirectBr:
    case LLVMUnreachable:
        return false;
    case LLVMLoad:
        return !is_bookkeeping(LLVMGetOperand(instruction, 0)) && !is_fake_read(instruction);
    case LLVMStore:
        return !is_bookkeeping(LLVMGetOperand(instruction, 1));
    case LLVMCall:
    case LLVMInvoke:
        return !has_any_prefix(callee_name(instruction), hints);
    default:
        return true;
    }
}

bool is_call_site(LLVMValueRef instruction)
{
    if (!is_real_call(instruction) || has_metadata(instruction, "nosanitize"))
        return false;
    /* The likes of __errno_location and sqrt always return. */
    LLVMValueRef callee = callee_of(instruction);
    return !callee || !shim_ignores_memory(instruction) ||
           !(g_str_has_prefix(name_of(callee), "__") || shim_is_library_function(callee));
}

bool returns_twice(LLVMValueRef instruction)
{
    return is_call(instruction) && (shim_call_has(instruction, "returns_twice") ||
                                    g_str_equal(callee_name(instruction), "llvm.eh.sjlj.setjmp"));
}

bool begins_catch(LLVMValueRef instruction)
{
    return g_str_equal(callee_name(instruction), "__cxa_begin_catch");
}

bool is_terminate_block(LLVMBasicBlockRef block)
{
    return block_is_named(block, "terminate.");
}

bool is_coroutine(LLVMValueRef function)
{
    return has_attribute(function, "presplitcoroutine");
}

bool is_suspend_switch(LLVMValueRef terminator)
{
    return LLVMIsASwitchInst(terminator) &&
           g_str_equal(callee_name(LLVMGetOperand(terminator, 0)), "llvm.coro.suspend");
}

bool is_await_branch(LLVMValueRef instruction)
{
    if (!LLVMIsABranchInst(instruction))
        return false;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(instruction); i++)
        if (g_str_equal(callee_name(LLVMGetFirstInstruction(LLVMGetSuccessor(instruction, i))), "llvm.coro.save"))
            return true;
    return false;
}

bool is_coroutine_end(LLVMBasicBlockRef block)
{
    return block_is_named(block, "coro.final");
}

bool is_case_range_test(LLVMBasicBlockRef block)
{
    return block_is_named(block, "sw.caserange");
}

bool may_write(LLVMValueRef instruction)
{
    if (LLVMIsAStoreInst(instruction))
        return has_cost(instruction) && !has_metadata(instruction, "annotation");
    return (is_call(instruction) && has_cost(instruction)) || LLVMIsAAtomicRMWInst(instruction) ||
           LLVMIsAAtomicCmpXchgInst(instruction) || LLVMIsAFenceInst(instruction) || LLVMIsACallBrInst(instruction);
}
