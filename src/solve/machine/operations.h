/* What instructions and intrinsics compute from their operands alone. */
#pragma once

#include "solve/machine/machine.h"

/* What it does not support is noted, and gives an unknown value. */
Value operation_value(Machine *machine, LLVMValueRef operation, const Value *operands);

/* For an intrinsic, without its "llvm." and its types, or a function of libm. False if it is none that is supported. */
bool intrinsic_value(Machine *machine, LLVMValueRef call, const char *name, const Value *arguments, Value *result);

/* The same two for floating point. They return null bits for what they do not support. */
Value real_operation(Machine *machine, LLVMValueRef operation, const Value *operands);
Term real_intrinsic(Machine *machine, LLVMValueRef call, const char *name, const Value *arguments);
