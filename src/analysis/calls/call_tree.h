/* Samples by their whole stacks, as a flame graph shows them. A path lies below its function, and above the library
 * code that it called. */
#pragma once

#include "model/project/samples.h"

typedef struct {
    guint parent; /* An earlier node. The first is the root, and stands for nothing. */
    SampledFrame frame;
    const CountedPath *counted; /* Null unless it is a path of the frame's function. */
    double self, total;
} CallTreeNode;

/* An array of CallTreeNode. It has the stacks that pass one of `functions`, or all if that is null. */
GArray *call_tree_of(const Project *project, const GPtrArray *functions, Metric by);
