/* A function's map, and where each part of it lies in the IR. */
#pragma once

#include "llvm/source/sketch.h"

typedef struct {
    Function *function;    /* Not owned: whoever reads the graph takes it. Its layout is not set. */
    Vertex **vertices;     /* By node. */
    uint64_t *frequencies; /* By edge. */
    uint64_t calls;        /* How often the function is entered, on the same scale. */
    GArray *ties;          /* Of Edge: nodes that are the same code. */
    GHashTable *sites;     /* By call or statement mark: its site, plus 1. */
    Marks *marks;
    Sketch *sketch;
} SourceGraph;

/* Returns null for a function that the front end did not mark. */
SourceGraph *source_graph_read(const Ir *ir, LLVMValueRef function, bool optimizing);

/* Removes the marks from the IR as well. */
void source_graph_free(SourceGraph *source);

/* Flags the nodes that do not have their anchor to themselves, or that may be passed without it. For g_free. */
bool *source_graph_tied_nodes(const SourceGraph *source);

/* NO_NODE if the instruction lies on no path. */
NodeId source_graph_site(const SourceGraph *source, LLVMValueRef instruction);
