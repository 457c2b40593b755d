/* One call of a function: its variables, and the instructions of one block at a time. */
#pragma once

#include "solve/machine/machine.h"
#include "solve/machine/shape.h"

typedef struct {
    Machine *machine;
    const Shape *shape;
    GHashTable *values; /* Value by argument, by fixed variable in memory, and by instruction of the block in hand. */
    Value *slots;       /* Of the way in hand. Null bits stand for no value. */
    GArray *variables;  /* The Values that point at those in memory. */
} CallFrame;

CallFrame *activation_new(Machine *machine, const Shape *shape, const Value *arguments);

Value activation_value(CallFrame *activation, LLVMValueRef value);

/* Runs all but the phis and the jump. Returns false as soon as control cannot go on. */
bool activation_run(CallFrame *activation, LLVMBasicBlockRef block);

/* Makes unknown whatever these ShapeBlocks may change. */
void activation_forget(CallFrame *activation, const GPtrArray *blocks);

/* After this, a witness may not touch its variables. */
void activation_end(const CallFrame *activation);
