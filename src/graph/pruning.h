/* Takes away the probes that later ones have made needless. */
#pragma once

#include "graph/grammar.h"

/*
 * Tries each of `edges` in turn, and removes its token if that makes no clash. The grammar must be solved and have
 * none. Afterwards its sets are too large, until it is solved again. A try that would take long is given up.
 */
void prune_tokens(Grammar *grammar, const GArray *edges);
