/* A function's steps in the order in which they were found, each still tied to its place in the IR. */
#pragma once

#include "llvm/source/variables.h"

typedef struct Vertex Vertex;

typedef struct {
    Vertex *to;
    uint32_t cost;
    IrEdge edge;      /* Out of a branch. */
    GArray *accesses; /* Of Access; null if it has none. */
} Link;

struct Vertex {
    Step step;                  /* Without its `site`, `next` and `decision`. */
    bool is_joint;              /* It is no step, but the start of a block: links to it lead on through it. */
    LLVMValueRef anchor;        /* The instruction that it is, or that it comes just before. */
    IrEdge last_edge;           /* The back edge of STEP_LOOP_END. STEP_DEAD_END has its block in `from`. */
    Vertex *next;               /* As in Step. */
    GPtrArray *companions;      /* Further calls that share its site, in the arms of a skipped branch. */
    LLVMBasicBlockRef repeated; /* A block whose calls a skipped loop may make again here; or null. */
    GArray *links;              /* Of Link. None of them leads to a joint. */
    NodeId id;                  /* Its index in the sketch. */
};

static inline bool vertex_calls_pointer(const Vertex *vertex)
{
    return vertex->step.kind == STEP_CALL && is_real_call(vertex->anchor) &&
           !LLVMIsAConstant(LLVMGetCalledValue(vertex->anchor));
}

/* An array of Vertex. The entry is the first. */
typedef GPtrArray Sketch;

Sketch *sketch_new_empty(void);
Vertex *sketch_add(Sketch *sketch, StepKind kind, Position at, LLVMValueRef anchor);

Sketch *sketch_new(LLVMValueRef function, const Marks *marks, const Flow *flow, const Variables *variables);

/* Ends the paths that reach a branch, and starts new ones there. */
void sketch_cut(Sketch *sketch, Vertex *branch);
