#include "llvm/optimize/prices.h"

unsigned price_of(LLVMValueRef instruction)
{
    if (is_division(instruction))
        return LLVMIsAConstant(LLVMGetOperand(instruction, 1)) ? PRICE_OF_CONSTANT_DIVISION : PRICE_OF_DIVISION;
    switch (opcode_of(instruction)) {
    case LLVMPHI:
    case LLVMAlloca:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMBitCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return 0;
    case LLVMBr:
        return LLVMIsConditional(instruction) ? 1 : 0;
    case LLVMGetElementPtr:
        return !is_fixed_offset(instruction);
    case LLVMMul:
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
        return 2;
    case LLVMSwitch:
        return 4;
    case LLVMFDiv:
    case LLVMFRem:
        return PRICE_OF_DIVISION / 2;
    default:
        return is_real_call(instruction) ? PRICE_OF_CALL : !is_lifetime_marker(instruction);
    }
}

unsigned price_of_block(LLVMBasicBlockRef block)
{
    unsigned price = 0;
    for (EACH_INSTRUCTION(instruction, block))
        price += price_of(instruction);
    return price;
}

unsigned size_of_block(LLVMBasicBlockRef block)
{
    unsigned size = 0;
    for (EACH_INSTRUCTION(instruction, block))
        size += price_of(instruction) > 0;
    return size;
}

bool is_arithmetic(LLVMValueRef value)
{
    return LLVMIsABinaryOperator(value) || LLVMIsAUnaryOperator(value) || LLVMIsACastInst(value) ||
           LLVMIsACmpInst(value) || LLVMIsASelectInst(value);
}
