/* Memory as objects, each with a log of guarded writes. A read goes back through the log to what the object began as.
 */
#pragma once

#include "solve/machine.h"

typedef enum {
    OBJECT_BLANK, /* It has no known contents. */
    OBJECT_CONSTANT,
    OBJECT_INPUT, /* A test sets its contents. Only a witness has these. */
    OBJECT_FUNCTION,
    OBJECT_STUB, /* What an input's pointer to a function points at. */
} ObjectKind;

struct Object {
    ObjectKind kind;
    Term address, size;
    Term freed;
    bool may_be_freed;
    bool is_private; /* No unknown callee can reach it. */
    GArray *writes;
    LLVMValueRef function;

    const uint8_t *bytes;          /* Of a constant. */
    uint64_t known_from, known_to; /* The part of them that is sure. */
    GHashTable *cells; /* By offset: a constant's LLVMValueRefs that are no numbers, or an input's Values. */

    const Type *type; /* Of each element of an input. */
    const char *name; /* The expression that points at it; or that it is, if it is a variable. */
    bool is_variable;
    unsigned depth;
    GArray *reads; /* Of Read. */
};

typedef struct {
    Term guard, offset;
    unsigned size;
} Read;

Object *object_new(Machine *machine, ObjectKind kind, Term size);
Value object_pointer(Object *object);

/* A pointer to new memory. In a proof it is part of the world, unless it `is_private`. */
Value memory_allocate(Machine *machine, Term size, bool is_private);

/* The doubt of a pointer's bits as a number: a witness's addresses are not the real ones. */
Term object_address_doubt(Value pointer);

/* Whether `size` bytes there may be read, or written. Always true in a proof. */
Term memory_is_valid(const Machine *machine, Value pointer, Term size, bool for_writing);

/* Reads without asking whether it may. */
Value memory_peek(Machine *machine, Value pointer, unsigned size);

Value memory_load(Machine *machine, Value pointer, unsigned size);
void memory_store(Machine *machine, Value pointer, Value value);
void memory_fill(Machine *machine, Value pointer, Value byte, Term count);
void memory_copy(Machine *machine, Value to, Value from, Term count);

/* Makes unknown all that a pointer's objects hold, or all memory that code elsewhere could reach. */
void memory_forget(Machine *machine, Value pointer);
void memory_forget_shared(Machine *machine);
