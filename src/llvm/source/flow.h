/*
 * A function's control flow with the compiler's own branches taken out. A branch that the way there has settled is
 * followed, which may take several states for one block. One whose arms meet again with nothing of the user's between
 * is skipped. What branches are left have one state each, so that a probe on their edges serves one place in the graph.
 */
#pragma once

#include "llvm/source/knowledge.h"
#include "llvm/source/marks.h"

typedef enum {
    FLOW_ON,       /* It has one exit. */
    FLOW_DECISION, /* Its exits are the outcomes. */
    FLOW_IMPLIED,  /* A decision that the way here has settled. */
    FLOW_HIDDEN,   /* A branch of the compiler's own that cannot be skipped. */
    FLOW_SKIPS,    /* Its one exit is where the arms of its branch meet. */
    FLOW_RETURN,
    FLOW_DEAD_END,
} FlowKind;

typedef struct {
    IrEdge edge;
    NodeId to;
    bool is_back_edge;
} Exit;

typedef struct {
    LLVMBasicBlockRef block;
    Knowledge known;
    NodeId id;
    FlowKind kind;
    uint32_t outcome; /* Of FLOW_IMPLIED. */
    GArray *exits;    /* Of Exit. */
    GArray *skipped;  /* Of FLOW_SKIPS: the NodeIds of the states in its arms. */
    bool repeats;     /* One of those arms leads back to it, as in the loop that constructs an array. */
} State;

typedef struct {
    GPtrArray *states; /* Of State, by NodeId. */
    GArray *roots;     /* Of NodeId: the entry, then each catch handler. */
    Search *search;    /* From the roots. States that it did not reach have been skipped. */
} Flow;

Flow *flow_new(LLVMValueRef function, const Marks *marks);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

/* The IrEdges that leave a block when nothing throws, one for each target. A switch has its default last. */
GArray *flow_ways_out(LLVMBasicBlockRef block);

/* Whether a path must end before this instruction, and another start. */
bool flow_is_cut(LLVMValueRef instruction);
