#include "llvm/lower/wide_constants.h"

enum { MOST_UNPINNED = 512 };

static bool is_wide(const Ir *ir, LLVMValueRef value)
{
    return LLVMIsAConstantInt(value) && LLVMTypeOf(value) == ir->word &&
           LLVMConstIntGetSExtValue(value) != (int32_t)LLVMConstIntGetSExtValue(value);
}

static bool may_be_sum(LLVMValueRef instruction)
{
    return LLVMIsAPHINode(instruction) || opcode_of(instruction) == LLVMAdd;
}

static void pin_operands(const Ir *ir, LLVMValueRef user)
{
    /* A phi must have one value for all the edges from a block. */
    g_autoptr(GHashTable) loads = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++) {
        LLVMValueRef constant = LLVMGetOperand(user, i);
        if (!is_wide(ir, constant))
            continue;
        LLVMValueRef place = LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i)) : user;
        ir_before(ir, place);
        if (place == user || !g_hash_table_contains(loads, place))
            g_hash_table_insert(loads, place, ir_assemble(ir, ir->target->load_constant, ir->word, &constant, 1));
        LLVMSetOperand(user, i, g_hash_table_lookup(loads, place));
    }
}

void pin_wide_constants(const Ir *ir, LLVMValueRef function)
{
    g_autoptr(GPtrArray) sums = g_ptr_array_new();
    unsigned uses = 0;
    for (EACH_BLOCK(block, function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            const unsigned before = uses;
            for (int i = 0; may_be_sum(instruction) && i < LLVMGetNumOperands(instruction); i++)
                uses += is_wide(ir, LLVMGetOperand(instruction, (unsigned)i));
            if (uses > before)
                g_ptr_array_add(sums, instruction);
        }
    }
    for (guint i = 0; uses > MOST_UNPINNED && i < sums->len; i++)
        pin_operands(ir, sums->pdata[i]);
}
