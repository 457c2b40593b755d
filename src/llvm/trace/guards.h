/* What is logged around calls that may not come straight back: exceptions, longjmp, contexts, exits and tail calls. */
#pragma once

#include "llvm/trace/bodies.h"

/* Gives each of the body's calls what must surround it, besides its token. */
void guard_calls(const Ir *ir, const TracedBody *body, const GArray *bodies);

/* Logs where an exception runs the function's cleanups, and what they call. Adds to the plan's names. */
void log_cleanups(const Ir *ir, const TracedBody *body, TracePlan *plan);
