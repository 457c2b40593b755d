/* Rough prices, in the time of one simple instruction. They only choose what to transform. */
#pragma once

#include "llvm/ir/ir.h"

enum {
    PRICE_OF_CALL = 8,
    PRICE_OF_DIVISION = 20,
    PRICE_OF_CONSTANT_DIVISION = 4,
};

/* Half a misprediction: a profile cannot show whether history predicts a branch. */
#define PRICE_OF_DOUBT 24.0

unsigned price_of(LLVMValueRef instruction);
unsigned price_of_block(LLVMBasicBlockRef block);

/* The instructions that have a price. */
unsigned size_of_block(LLVMBasicBlockRef block);

/* Its result depends on its operands alone, and it does nothing else. */
bool is_arithmetic(LLVMValueRef value);
