#include "llvm/lower/asm_goto.h"

void order_asm_goto_targets(LLVMValueRef function)
{
    g_autoptr(GPtrArray) jumps = g_ptr_array_new();
    for (EACH_BLOCK(block, function)) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsACallBrInst(last) && LLVMGetFirstUse(last))
            g_ptr_array_add(jumps, last);
    }
    for (guint i = 0; i < jumps->len; i++) {
        LLVMBasicBlockRef block = shim_split_block(jumps->pdata[i]); /* Nothing may come before the entry. */
        for (unsigned target = 1; target < LLVMGetNumSuccessors(jumps->pdata[i]); target++)
            LLVMMoveBasicBlockBefore(LLVMGetSuccessor(jumps->pdata[i], target), block);
    }
}
