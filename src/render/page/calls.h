/* The page's data on calls and samples, as web/data.js describes it. */
#pragma once

#include "analysis/calls/call_graph.h"
#include "render/json/json.h"

/* `node` is null for a function that never ran. */
Json *page_calls_of(const CallGraph *graph, const CallGraphNode *node);

/* Null if the graph has no samples. It has the stacks that pass one of these FunctionProfiles. */
Json *page_flames(const Project *project, const GPtrArray *functions, const CallGraph *graph);
