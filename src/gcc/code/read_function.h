/* From the current function's marked GIMPLE to its map. */
#pragma once

#include "mapping/source_graph.h"

/* Null if it has no marks. */
SourceGraph *gimple_graph_read(void);

/* Takes the marks out of the current function too. */
void gimple_graph_discard(SourceGraph *source);
