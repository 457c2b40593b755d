/* LLVM's constants, and global variables. */
#pragma once

#include "solve/machine/machine.h"

Value constant_value(Machine *machine, LLVMValueRef constant);

Object *constant_object_new(Machine *machine, const void *bytes, uint64_t size);

/* What an OBJECT_CONSTANT holds. */
Value constant_contents(Machine *machine, Object *object, Term offset, unsigned size);

/* The text that a pointer is sure to point at, if it is a constant; otherwise null. */
const char *constant_string(Value pointer);
