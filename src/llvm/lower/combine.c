#include "llvm/lower/combine.h"

#include "llvm/emit/placeholders.h"

enum { MOST_WAITING = 16 };

/* Nobody can tell that a count has been put off past these, unless they fault. */
static bool is_unseen(LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction))
        return !is_shared_access(instruction);
    return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) || LLVMIsACmpInst(instruction) ||
           LLVMIsAGetElementPtrInst(instruction) || LLVMIsASelectInst(instruction) ||
           placeholder_of(instruction) == PLACEHOLDER_ENTRY;
}

static gboolean have_same_counter(const void *left, const void *right)
{
    LLVMValueRef first = (LLVMValueRef)left, second = (LLVMValueRef)right;
    return LLVMGetOperand(first, COUNT_FIRST) == LLVMGetOperand(second, COUNT_FIRST) &&
           LLVMGetOperand(first, COUNT_SUM) == LLVMGetOperand(second, COUNT_SUM);
}

static void take_over(const Ir *ir, LLVMValueRef count, LLVMValueRef earlier)
{
    LLVMSetOperand(count, COUNT_AMOUNT,
                   LLVMConstAdd(LLVMGetOperand(count, COUNT_AMOUNT), LLVMGetOperand(earlier, COUNT_AMOUNT)));
    LLVMSetOperand(earlier, COUNT_AMOUNT, ir_word(ir, 0));
}

void combine_counts(const Ir *ir, LLVMValueRef function)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (EACH_BLOCK(block, function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            if (placeholder_of(instruction) != PLACEHOLDER_COUNT) {
                g_ptr_array_set_size(waiting, is_unseen(instruction) ? (gint)waiting->len : 0);
            } else if (LLVMIsAConstantInt(LLVMGetOperand(instruction, COUNT_AMOUNT))) {
                guint index = 0;
                if (g_ptr_array_find_with_equal_func(waiting, instruction, have_same_counter, &index))
                    take_over(ir, instruction, g_ptr_array_steal_index(waiting, index));
                if (waiting->len < MOST_WAITING)
                    g_ptr_array_add(waiting, instruction);
            }
        }
    }
}
