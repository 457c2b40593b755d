/* Where a trace's probes go, and which token each logs. */
#pragma once

#include "graph/grammar.h"

/* The cost of an edge that cannot have a probe. */
#define NO_PLACE 0.0

/* Stands for a token on an edge that must have one, until placement_complete chooses it. */
#define ANY_TOKEN UINT8_MAX

/* A branch with more edges must name them itself. */
enum { MOST_WAYS = 200 };

/*
 * Adds tokens from 1 to `last_token`, which is above MOST_WAYS, until the grammar is unambiguous, and leaves it solved.
 * `costs` is by edge; choices, entries and back edges must have one.
 *
 * The verifier's clashes give conflict sets, and a hitting set of those gets probes. That is repeated until there is no
 * clash, so no path is ever listed. A clash that is only one of names is settled by renaming.
 */
void placement_complete(Grammar *grammar, const double *costs, Token last_token);
