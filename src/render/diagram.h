/* A function's graph as it is drawn: a box for each run of statements, and an arrow for each way out of one. */
#pragma once

#include "render/function_source.h"

typedef struct {
    NodeId first;
    GPtrArray *label; /* Its lines, as printable text. */
} Box;

/* The ends of a loop's turns and of cuts have no box: arrows lead past them, to where the next path starts. */
typedef struct {
    guint from, to;
    EdgeId edge;
    StepKind passes; /* STEP_LOOP_END or STEP_CUT_END, if it does. */
    char *outcome;   /* Null unless it leaves a decision. */
} Arrow;

typedef struct {
    GArray *boxes, *arrows; /* Only an arrow that passes STEP_LOOP_END leads to a box that is no later. */
    guint *box_of;          /* By node. */
} Diagram;

/* Long lines are cut short, except for decisions if it `keeps_decisions_whole`. */
Diagram diagram_of(const Function *function, const FunctionSource *source, bool keeps_decisions_whole);
void diagram_clear(Diagram *diagram);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagram, diagram_clear)

/* Flags the boxes that a path passes, and the arrows. Both are for g_free. */
bool *diagram_boxes_on(const Diagram *diagram, const Path *path);
bool *diagram_arrows_on(const Diagram *diagram, const Path *path);
