/* A function's map, and where each part of it lies in the compiler's code. */
#pragma once

#include "mapping/marks.h"
#include "mapping/step_graph.h"

typedef struct {
    Function *function;    /* Not owned: whoever reads the graph takes it. Its layout is not set. */
    Vertex **vertices;     /* By node. */
    uint64_t *frequencies; /* By edge. */
    uint64_t calls;        /* How often the function is entered, on the same scale. */
    GArray *ties;          /* Of Edge: nodes that are the same code. */
    GHashTable *sites;     /* By call or statement mark: its site, plus 1. */
    Marks *marks;
    StepGraph *draft;
} SourceGraph;

/* Flags the nodes that do not have their anchor to themselves, or that may be passed without it. For g_free. */
bool *source_graph_tied_nodes(const SourceGraph *source);

/* NO_NODE if the instruction lies on no path. */
NodeId source_graph_site(const SourceGraph *source, CompilerValue instruction);

/* Takes the steps, and not the marks. The function has no decisions, variables or frequencies yet. */
SourceGraph *source_graph_new(const char *symbol, Marks *marks, StepGraph *draft);
void source_graph_free(SourceGraph *source);

/* An array of Edge: from each call that ends its path, as exit does, to that end. */
GArray *source_graph_dead_ends(const SourceGraph *source);
