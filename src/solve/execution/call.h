/* One call, as the models of libraries see it. */
#pragma once

#include "solve/machine/machine.h"

typedef struct {
    Machine *machine;
    LLVMValueRef instruction;
    const char *name;
    const Value *arguments;
    unsigned count;
    unsigned width; /* Of the result. */
    Value result;   /* Unknown until it is set. */
} Call;

/* An argument as 64 bits, which a witness must know. */
Term size_argument(const Call *call, unsigned index);
