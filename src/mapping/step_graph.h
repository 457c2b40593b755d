/* A function's steps in the order in which they were found, each still tied to its place in the compiler's code. */
#pragma once

#include "mapping/blocks.h"
#include "model/map/map.h"

typedef struct Vertex Vertex;

typedef struct {
    Vertex *to;
    uint32_t cost;
    BlockEdge edge;    /* Out of a branch. */
    GArray *accesses;  /* Of Access; null if it has none. */
    GPtrArray *writes; /* The instructions that may write memory; null if it has none. */
} Link;

struct Vertex {
    Step step;              /* Without its `site`, `next` and `decision`. */
    bool is_joint;          /* It is no step, but the start of a block: links to it lead on through it. */
    CompilerValue anchor;   /* The instruction that it is, or that it comes just before. */
    BlockEdge last_edge;    /* The back edge of STEP_LOOP_END. STEP_DEAD_END has its block in `from`. */
    Vertex *next;           /* As in Step. */
    bool may_repeat;        /* It is a call in a loop of the compiler's own, and so may be made often in one step. */
    GPtrArray *companions;  /* Further calls that share its site, in the arms of a skipped branch. */
    CompilerBlock repeated; /* A block whose calls a skipped loop may make again here; or null. */
    GArray *links;          /* Of Link. None of them leads to a joint. */
    uint32_t expression;    /* Of an operand of && or ||: any number but 0, which the other operands share. */
    NodeId id;              /* Its index in the step graph. */
};

/* An array of Vertex. The entry is the first. */
typedef GPtrArray StepGraph;

StepGraph *step_graph_new(void);
Vertex *step_graph_add(StepGraph *draft, StepKind kind, Position at, CompilerValue anchor);

/* Ends the paths that reach a branch, and starts new ones there. */
void step_graph_cut(StepGraph *draft, Vertex *branch);

void vertex_link(Vertex *from, Link link);

/* Each array may be null. */
void accesses_append(GArray **accesses, const void *more, guint count);
void writes_append(GPtrArray **writes, CompilerValue instruction);

/* Leads each link past the joints that it comes to. */
void vertex_bypass_joints(Vertex *vertex);
