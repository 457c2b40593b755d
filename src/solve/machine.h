/*
 * A symbolic machine. It runs all ways through a function at once, and merges them where they meet.
 *
 * It has one of two aims. To *prove*, it allows more than can happen: any aliasing, and anything from a call that it
 * does not follow. To find a *witness*, it allows only what a test can bring about, with no undefined behaviour.
 */
#pragma once

#include "model/error.h"
#include "solve/code.h"
#include "solve/terms.h"

typedef struct Object Object;

/* An object that a pointer may point into. */
typedef struct {
    Object *object;
    Term when, offset;
} Target;

typedef struct {
    Term bits;
    Term doubt;            /* When a test cannot know them. A witness does not branch on such a value. */
    const GArray *targets; /* Of Target; or null, which in a proof means any memory. */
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

typedef struct {
    const Code *code;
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
    GPtrArray *objects;
    GHashTable *globals;  /* The Value of each, and of libc's tables. */
    Object *world;        /* In a proof: all memory that pointers can share. */
    GHashTable *distinct; /* In a proof: the addresses of variables, no two of which overlap. */
} Machine;

Machine *machine_new(const Code *code, bool proves, Bounds bounds);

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
