/* A function's blocks in the order in which they are run, its loops, and the values that pass between blocks. */
#pragma once

#include "graph/graph.h"
#include "llvm/ir/ir.h"

typedef struct ShapeBlock ShapeBlock;

typedef struct {
    ShapeBlock *to;
    bool is_back_edge;
    EdgeId choice; /* NO_EDGE unless a signpost says which edge of the map it is. */
    NodeId start;  /* NO_NODE unless it ends a path: where the next one starts. */
} Jump;

struct ShapeBlock {
    LLVMBasicBlockRef block;
    guint rank;
    GArray *jumps; /* Of Jump, one for each target. What an invoke throws to is left out. */
    bool is_dead_end;
    GPtrArray *closes; /* The heads of the loops whose last back edge is here, innermost first. */

    /* Of a loop's head. */
    GPtrArray *body; /* Null for any other block. */
    bool is_hidden;  /* The loop turns without ending a path. */
};

typedef struct {
    LLVMValueRef function;
    GPtrArray *blocks; /* By rank: only back edges lead to a lower one. */
    GHashTable *slots; /* Its slot, plus 1, by each plain variable and each value that outlives its block. */
    guint instruction_count;
    bool is_structured;   /* Each loop has one way in, and nothing is caught. */
    bool can_resume;      /* It calls setjmp or the like, or is a coroutine. */
    bool hides_decisions; /* A hidden loop holds the user's decisions, so one pass over the blocks is not one path. */
    bool misses_jump_labels;
} Shape;

/* `jump_labels` are those of the whole unit, or null. */
Shape *shape_new(LLVMValueRef function, const GArray *jump_labels, uint64_t fingerprint);
const Shape *shape_of_callee(LLVMValueRef function);

/* Returns whether it has one. */
bool shape_slot(const Shape *shape, LLVMValueRef value, guint *slot);

/* Whether a variable's address goes nowhere but into loads, stores and copies. */
bool is_private_address(LLVMValueRef address);

/* One that is allocated once, on entry. */
bool is_fixed_variable(LLVMValueRef value);
