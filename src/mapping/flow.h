/*
 * A function's control flow with the compiler's own branches taken out. A branch that the way there has settled is
 * followed, which may take several states for one block. One whose arms meet again with nothing of the user's between
 * is skipped. What branches are left have one state each, so that a probe on their edges serves one place in the graph.
 */
#pragma once

#include "graph/graph.h"
#include "mapping/blocks.h"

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
    BlockEdge edge;
    NodeId to;
    bool is_back_edge;
} Exit;

typedef struct {
    CompilerBlock block;
    Knowledge known;
    NodeId id;
    FlowKind kind;
    uint32_t outcome; /* Of FLOW_IMPLIED. */
    GArray *exits;    /* Of Exit. */
    GArray *skipped;  /* Of FLOW_SKIPS: the NodeIds of the states in its arms. */
    bool repeats;     /* One of those arms leads back to it, as in the loop that constructs an array. */
    bool is_repeated; /* It is such a state, or in the arms of one. */
} FlowState;

typedef struct {
    GPtrArray *states; /* Of FlowState, by NodeId. */
    GArray *roots;     /* Of NodeId: the entry, then each catch handler. */
    Search *search;    /* From the roots. States that it did not reach have been skipped. */
} Flow;

Flow *flow_new(const BlockGraph *blocks);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)
