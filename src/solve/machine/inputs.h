/* The objects that a witness is free to choose: parameters, global variables, and what their pointers lead to. */
#pragma once

#include "solve/machine/machine.h"

/* The innermost part of a type that lies at some offset. */
typedef struct {
    const Type *type; /* Null for padding and bit-fields, which are taken a byte at a time. */
    uint64_t offset;
    char *path;    /* Such as .next or [2]. */
    bool is_named; /* A test can assign to it by that path. */
} Leaf;

Leaf leaf_at(const Machine *machine, const Object *object, uint64_t offset);

/* The expression for a leaf, where `name` is the object's, or a variable that points at it. */
char *leaf_expression(const Object *object, const char *name, Leaf leaf);

Object *input_for_global(Machine *machine, LLVMValueRef global, uint64_t size);

/* Returns the Value of each of the function's arguments, and appends an Object for each parameter that it declares. */
Value *input_arguments(Machine *machine, LLVMValueRef function, GPtrArray *parameters);

/* What an OBJECT_INPUT holds at first. */
Value input_contents(Machine *machine, Object *object, Term offset, unsigned size);

/* The same for one byte or one pointer; null if nothing has looked at it. */
const Value *input_cell(const Object *object, uint64_t offset);
