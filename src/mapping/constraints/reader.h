/* Reads what a function's decisions and stores say about its values. */
#pragma once

#include "mapping/code_reader.h"
#include "mapping/constraints/values.h"
#include "mapping/step_graph.h"

/* The values that the block has computed so far. */
typedef struct BlockValues BlockValues;

void block_values_set(BlockValues *values, CompilerValue key, AbstractValue value);

/* Returns false if it is not there. Nothing is known of one whose inputs have been written since. */
bool block_values_get(const BlockValues *values, CompilerValue key, AbstractValue *value);

const ConstraintList *block_values_list(const BlockValues *values);

/* What one instruction does. */
typedef struct {
    uint32_t written;     /* The inputs that it may change. */
    AbstractValue target; /* What it assigns, if that is known. */
    AbstractValue value;  /* What it assigns to that, or branches on. */
    CompilerValue alias;  /* May be null. From now on this is known as the target. */
} Effect;

typedef struct {
    CompilerBlock block;
    ValueRange values;
} SwitchCase;

typedef struct {
    const CodeReader *code;
    /* It is asked about all of a block's instructions, in order. */
    Effect (*effect_of)(const CodeReader *code, BlockValues *values, CompilerValue instruction);
    /* Appends the SwitchCases of a switch, with the default first; and for another branch nothing. */
    void (*find_cases)(CompilerValue branch, GArray *cases);
    /* May be null. Appends the Effects that a way out of a branch has by itself, as on a phi. */
    void (*find_effects)(BlockEdge edge, GArray *effects);
} ValueReader;

void constraints_describe(Function *function, Vertex *const *vertices, const ValueReader *source);
