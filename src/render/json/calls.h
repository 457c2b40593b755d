#pragma once

#include "analysis/calls/call_graph.h"
#include "render/json/json.h"

/* `routines` are those of the graph that are to be listed. */
void calls_write_json(FILE *stream, const CallGraph *graph, const GPtrArray *routines, guint most);
