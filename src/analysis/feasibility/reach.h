/* Can a line be reached? */
#pragma once

#include "analysis/feasibility/feasibility.h"

/* The PathIds of at most `most` paths that run code on a line. Sets `is_all` if there are no more. */
GArray *paths_through_line(const Function *function, Position at, guint most, bool *is_all);

/* What a verdict on such a path says of the line. A conflict that comes after the line says nothing. */
Verdict verdict_on_line(const Function *function, const PathVerdict *path_verdict, Position at);

/* Adds the paths through the line that have run to some `ids`, and sorts them. */
void add_run_through_line(const FunctionProfile *profiled, Position at, GArray *ids);
