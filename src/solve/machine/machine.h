/*
 * A symbolic machine. It runs all ways through a function at once, and merges them where they meet.
 *
 * It has one of two aims. To *prove*, it allows more than can happen: any aliasing, and anything from a call that it
 * does not follow. To find a *witness*, it allows only what a test can bring about, with no undefined behaviour.
 */
#pragma once

#include "solve/machine/code.h"
#include "solve/machine/terms.h"

typedef struct Object Object;

/* An object that a pointer may point into. */
typedef struct {
    Object *object;
    Term when, offset;
} PointerTarget;

typedef struct {
    Term bits;
    Term doubt;            /* When a test cannot know them. A witness does not branch on such a value. */
    const GArray *targets; /* Of PointerTarget; or null, which in a proof means any memory. */
} Value;

/* What is filled in by a call whose result is an input. */
typedef struct {
    unsigned argument;
    Term bytes, count;
    bool is_number;
} Filling;

typedef struct {
    Term guard;
    const char *name;
    Term result;
    Term block_bytes; /* If the result is a new block, or null: its size. */
    GArray *fillings;
} Answer;

/* Something that stands in the way of a verdict, or of a test, whenever `guard` holds. */
typedef struct {
    Term guard;
    const char *reason;
} Obstacle;

typedef struct {
    unsigned turns, call_depth;
    unsigned instructions;        /* Past this many, no more calls are followed and no more loops turn. */
    bool is_rough;                /* A proof compares addresses only by their form, and leaves out floating point. */
    bool has_small_inputs;        /* A witness keeps integers within a byte or so. */
    char *const *input_functions; /* Besides those of libc; may be null. */
} Bounds;

typedef struct Machine Machine;

/* Runs a function that is called, and returns its result. */
typedef Value CalleeRunner(Machine *machine, LLVMValueRef function, const Value *arguments);

struct Machine {
    const Code *code;
    CalleeRunner *run_callee;
    bool proves;
    Bounds bounds;
    const Guard *guard; /* Of the instruction in hand. */
    unsigned instructions;
    GPtrArray *callers;  /* The functions that are being run. */
    bool was_cut_short;  /* Wider bounds would allow more. */
    bool needs_theories; /* Its formulas have more than bits: floating point, or unknown functions. */
    Term facts;          /* What always holds. */
    GArray *unknowns;    /* Of Obstacle: what a proof has had to assume nothing about. */
    GArray *untestables; /* Of Obstacle: what a witness may do, but a test may not. */
    GArray *answers;     /* Of Answer, in order. */
    Term calls_blindly;  /* A witness calls a function of another file, which may not like what it is given. */
    GPtrArray *objects;
    GHashTable *globals;  /* The Value of each, and of libc's tables. */
    Object *world;        /* In a proof: all memory that pointers can share. */
    GHashTable *distinct; /* In a proof: the addresses of variables, no two of which overlap. */
};

Machine *machine_new(const Code *code, CalleeRunner *run_callee, bool proves, Bounds bounds);

/* Goes on only if the condition holds. */
void machine_assume(Machine *machine, Term condition);

/* The same for a witness. A proof goes on regardless. */
void machine_require(Machine *machine, Term condition);

/* A witness had better not do this. */
void machine_discourage(Machine *machine, Term condition, const char *reason);
void machine_note_unknown(Machine *machine, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The reason of the first obstacle that a model meets; or null. */
const char *first_obstacle(const GArray *obstacles, Z3_model model);

unsigned bits_of_type(const Machine *machine, LLVMTypeRef type);

Value value_plain(Term bits);
Value value_unknown(const Machine *machine, unsigned width);
Value value_choice(const Machine *machine, Term condition, Value then, Value otherwise);
Value value_slice(Value value, unsigned low, unsigned width);

/* The result of an operation, which is unknown unless `is_defined`. */
Value value_if_defined(const Machine *machine, Term is_defined, Value value);

/* Bits that a branch or an address depends on. */
Term value_known(Machine *machine, Value value);

Value pointer_moved(Value pointer, Term distance);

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

typedef enum { WRITE_VALUE, WRITE_FILL, WRITE_COPY, WRITE_UNKNOWN } WriteKind;

typedef struct {
    WriteKind kind;
    const Guard *guard;
    Term when;
    Term offset, count; /* Null if it is the whole object. */
    Value value;        /* A copy has its source here. */
    guint time;         /* A copy reads what had been written before this. */
} Write;

typedef struct {
    Term guard, offset;
    unsigned size;
} Read;

Object *object_new(Machine *machine, ObjectKind kind, Term size);
Value object_pointer(Object *object);

/* The doubt of a pointer's bits as a number: a witness's addresses are not the real ones. */
Term object_address_doubt(Value pointer);
