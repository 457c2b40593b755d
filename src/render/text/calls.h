#pragma once

#include "analysis/calls/call_graph.h"
#include "render/text/console.h"

/* A row for each of the first `most` of these routines of the graph. */
void calls_print(const Console *console, const Project *project, const CallGraph *graph, const GPtrArray *routines,
                 guint most);

/* The same with up to `most_arcs` callers and callees of each. */
void calls_print_arcs(const Console *console, const CallGraph *graph, const GPtrArray *routines, guint most,
                      guint most_arcs);
