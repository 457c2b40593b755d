#include "llvm/emit/sanitizer_checks.h"

#include "base/keywords.h"

static bool is_handler(LLVMBasicBlockRef block)
{
    return block_is_named(block, "handler.") || block_is_named(block, "dynamic.cache_miss") ||
           block_is_named(block, "trap") || block_is_named(block, "typecheck");
}

/* A checked sum is `extractvalue(llvm.sadd.with.overflow(a, b), 0)`. Without the check it would be `add nsw`. */
static void restore_arithmetic(const Ir *ir, LLVMValueRef part)
{
    LLVMValueRef pair = LLVMGetOperand(part, 0);
    const char *name = callee_name(pair);
    if (!strstr(name, ".with.overflow.") || !has_metadata(pair, "nosanitize") || *LLVMGetIndices(part))
        return;
    ir_before(ir, part);
    const char *operation = name + strlen("llvm.s");
    LLVMValueRef plain = LLVMBuildBinOp(ir->builder,
                                        *operation == 'a'   ? LLVMAdd
                                        : *operation == 's' ? LLVMSub
                                                            : LLVMMul,
                                        LLVMGetOperand(pair, 0), LLVMGetOperand(pair, 1), "");
    if (LLVMIsAInstruction(plain))
        LLVMSetNSW(plain, operation[-1] == 's');
    LLVMReplaceAllUsesWith(part, plain);
}

static void pass_by_handler(const Ir *ir, LLVMValueRef branch)
{
    for (unsigned i = 0; branch_condition(branch) && LLVMIsABranchInst(branch) && i < 2; i++)
        if (has_metadata(branch, "nosanitize") && is_handler(LLVMGetSuccessor(branch, i)))
            LLVMSetCondition(branch, LLVMConstInt(ir->flag, i, false));
}

static void remove_unused(LLVMBasicBlockRef block)
{
    for (LLVMValueRef instruction = LLVMGetLastInstruction(block), earlier = NULL; instruction; instruction = earlier) {
        earlier = LLVMGetPreviousInstruction(instruction);
        if (has_metadata(instruction, "nosanitize") && !LLVMGetFirstUse(instruction) &&
            !LLVMIsATerminatorInst(instruction) && (!LLVMIsAStoreInst(instruction) || is_handler(block)))
            LLVMInstructionEraseFromParent(instruction);
    }
}

void sanitizer_checks_remove(LLVMModuleRef module)
{
    g_auto(Ir) ir = ir_of(module);
    for (EACH_FUNCTION(function, module)) {
        for (EACH_BLOCK(block, function)) {
            for (EACH_INSTRUCTION(instruction, block))
                if (LLVMIsAExtractValueInst(instruction))
                    restore_arithmetic(&ir, instruction);
            pass_by_handler(&ir, LLVMGetBasicBlockTerminator(block));
        }
        for (LLVMBasicBlockRef block = LLVMGetLastBasicBlock(function); block; block = LLVMGetPreviousBasicBlock(block))
            remove_unused(block);
    }
}
