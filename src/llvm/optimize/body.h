/* A function that is being optimised: its blocks, and the routes that the profile took through them. */
#pragma once

#include "base/pair_table.h"
#include "graph/dominators.h"
#include "mapping/settings.h"
#include "model/map/map.h"
#include "llvm/ir/ir.h"
#include "llvm/shim/transforms.h"

/* Of the program's work. A function that does less gets only weights. */
#define LEAST_TRANSFORMED_SHARE 0.001

/* In instructions. LLVM seldom allows a hot call a cost over 3,000, at 5 for each. */
enum { LARGEST_INLINED = 600 };

typedef struct {
    Thresholds thresholds;
    int64_t budget; /* The instructions that it may still grow by. */
} UnitLimits;

/* What a block shares with its copies. */
typedef struct {
    bool is_counted;          /* The routes say which way its branch went. */
    const Decision *decision; /* Or null. */
} BlockOrigin;

typedef struct {
    const Ir *ir;
    LLVMValueRef function;
    GPtrArray *all_origins;
    GHashTable *origins;  /* By block. */
    double share;         /* Of the whole program's work. */
    double worth;         /* The share that one unit of price is. */
    double inlined_calls; /* Those that now go to copies of it. */
    UnitLimits *unit;

    /* Nodes are the blocks that can be reached, in reverse postorder. No two edges join the same two. */
    Graph *graph, *reversed;
    Dominators *dominators;
    LLVMBasicBlockRef *blocks;
    GHashTable *nodes; /* By block, plus 1. */
    PairTable edges;   /* By their first node plus 1, and their second. */
    GArray *routes;
    double *runs, *flows; /* By node, and by edge. */
} Body;

/* It has no routes yet. */
Body *body_new(const Ir *ir, LLVMValueRef function);
void body_free(Body *body);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Body, body_free)

/* Reads the blocks again. The nodes of `routes`, which may be its own, are indexes into `blocks`, which may be too. */
void body_refresh(Body *body, const GArray *routes, const LLVMBasicBlockRef *blocks);

/* Leaves it this part of its runs, once the others go to an inlined copy. */
void body_scale(Body *body, double part);

void body_set_origin(Body *body, LLVMBasicBlockRef block, BlockOrigin origin);
unsigned body_size(const Body *body);

/* NO_NODE for a block that cannot be reached. */
NodeId body_node(const Body *body, LLVMBasicBlockRef block);
NodeId body_node_of(const Body *body, LLVMValueRef instruction);
BlockOrigin *body_origin(const Body *body, NodeId node);
LLVMValueRef body_terminator(const Body *body, NodeId node);

/* NO_EDGE if there is none. */
EdgeId body_edge(const Body *body, NodeId from, NodeId to);

static inline bool edge_goes_back(Edge edge)
{
    return edge.to <= edge.from;
}

bool body_is_loop_head(const Body *body, NodeId node);

/* Flags the nodes of the innermost loop around one, for g_free. Null if it is in none. */
bool *body_loop_around(const Body *body, NodeId node);

/* Flags the nodes on entering which a value may still be needed, other than by their phis. For g_free. */
bool *body_liveness(const Body *body, LLVMValueRef value);

/* Visits the hottest copy of each hot block, hottest first. The visitor may transform the body. */
typedef void HotVisitor(Body *body, NodeId node);
void body_visit_hot(Body *body, HotVisitor *visit);

/* Whether a graph has a loop with more than one entry. */
bool graph_is_irreducible(const Graph *graph);

/* The block that a phi's use comes from; null for another use. */
LLVMBasicBlockRef phi_use_source(LLVMUseRef use);

/* Ends the compilation unless LLVM's verifier passes the function. */
void body_verify(const Body *body, Technique technique);

/* For -Rpass=footpath-TECHNIQUE if the change `was_made`, and otherwise for -Rpass-missed. */
void remark(LLVMValueRef instruction, Technique technique, bool was_made, const char *format, ...) G_GNUC_PRINTF(4, 5);
