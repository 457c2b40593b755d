/* Which site of its function each location belongs to. */
#pragma once

#include "gcc/shim/gimple.h"
#include "mapping/source_graph.h"

/* Of the current function, while it has its marks. */
void sites_locate(const SourceGraph *source);

/* NO_NODE if it is not known. */
NodeId site_at(const Function *function, GccLocation location);
