#include "llvm/lower/long_blocks.h"

enum { MOST_PIECES = 256 };

/* CodeGenPrepare would undo a plain branch, so this is an empty asm goto. */
static void break_before(const Ir *ir, LLVMValueRef instruction)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction), rest = shim_split_block(instruction);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
    LLVMPositionBuilderAtEnd(ir->builder, block);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    LLVMTypeRef type = LLVMFunctionType(ir->nothing, NULL, 0, false);
    LLVMValueRef nothing = LLVMGetInlineAsm(type, "", 0, "", 0, true, false, LLVMInlineAsmDialectATT, false);
    LLVMBuildCallBr(ir->builder, type, nothing, rest, NULL, 0, NULL, 0, NULL, 0, "");
}

void break_long_blocks(const Ir *ir, LLVMValueRef function)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    for (EACH_BLOCK(block, function)) {
        unsigned pieces = 0;
        for (EACH_INSTRUCTION(instruction, block))
            if (is_call(instruction) && is_inline_assembly(instruction) && has_metadata(instruction, "nosanitize") &&
                ++pieces % MOST_PIECES == 0)
                g_ptr_array_add(places, instruction);
    }
    /* From the last, so that each instruction moves once. */
    for (guint i = places->len; i--;)
        break_before(ir, places->pdata[i]);
}
