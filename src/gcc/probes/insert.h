/* Gives the current function placeholders, and arithmetic on its path sum. */
#pragma once

#include "mapping/source_graph.h"

/* The function's layout must be set. */
void insert_path_probes(const SourceGraph *source);
void insert_edge_probes(const SourceGraph *source);

/* For a function without probes: it tells of its endings, and of the exceptions that it catches. */
void insert_for_others(void);

/* For one that may run before there is thread-local storage. It goes outside all other probes. */
void bracket_resolver(void);
