#include "llvm/lower/breaks.h"

#include "mapping/options.h"

enum { MOST_PIECES = 256, LONGEST_CHAIN = 16 };

/* CodeGenPrepare would undo a plain branch, and tail duplication copy it, so this is an empty asm goto. */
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

/*
 * LiveRangeShrink numbers the rest of a block anew after each piece of assembly. The memory mode has none, but the DAG
 * combiner goes over its clock's whole sum again for each term.
 */
static bool is_piece(LLVMValueRef instruction)
{
    if (mode_holds(options_settings()->mode, HOLDS_MEMORY))
        return opcode_of(instruction) == LLVMAdd;
    return is_call(instruction) && is_inline_assembly(instruction) && has_metadata(instruction, "nosanitize");
}

static void find_in_long_block(LLVMBasicBlockRef block, GPtrArray *places)
{
    unsigned pieces = 0;
    for (EACH_INSTRUCTION(instruction, block))
        if (is_piece(instruction) && ++pieces % MOST_PIECES == 0)
            g_ptr_array_add(places, instruction);
}

static LLVMBasicBlockRef only_successor(LLVMBasicBlockRef block)
{
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    return LLVMIsABranchInst(last) && !LLVMIsConditional(last) ? LLVMGetSuccessor(last, 0) : NULL;
}

/*
 * Jump threading leaves a chain of blocks with only a probe in each, for the tests that it has settled. Tail
 * duplication would give every way into it a copy of all the rest. `lengths` has, by block, how far the chain goes on
 * from there.
 */
static void find_in_chain(LLVMBasicBlockRef block, GHashTable *lengths, GPtrArray *places)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (; only_successor(block) && !g_hash_table_contains(lengths, block); block = only_successor(block)) {
        g_hash_table_insert(lengths, block, NULL);
        g_ptr_array_add(chain, block);
    }
    guint length = GPOINTER_TO_UINT(g_hash_table_lookup(lengths, block));
    for (guint i = chain->len; i--;) {
        g_hash_table_insert(lengths, chain->pdata[i], GUINT_TO_POINTER(++length));
        if (length % LONGEST_CHAIN == 0)
            g_ptr_array_add(places, LLVMGetBasicBlockTerminator(chain->pdata[i]));
    }
}

void insert_breaks(const Ir *ir, LLVMValueRef function)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    g_autoptr(GHashTable) lengths = g_hash_table_new(NULL, NULL);
    for (EACH_BLOCK(block, function)) {
        find_in_long_block(block, places);
        find_in_chain(block, lengths, places);
    }
    /* From the last, so that each instruction moves once. */
    for (guint i = places->len; i--;)
        break_before(ir, places->pdata[i]);
}
