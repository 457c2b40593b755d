/* Gives a function placeholders, and arithmetic on its path sum. */
#pragma once

#include "llvm/probes/places.h"

/* Where a frame is brought up to date, besides at calls. A table of faults stands in for all but loops. */
typedef enum { MARKS_STATEMENTS, MARKS_ENTRIES_AND_LOOPS, MARKS_LOOPS } SiteMarking;

/* The function's layout must be set. `obvious_loops` has ObviousLoops. */
void probes_insert(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const GArray *obvious_loops,
                   Places *places, SiteMarking marking);

/* For a function without probes: it tells of its endings, and lets through the frames of callers that inline it. */
void probes_pass_through(const Ir *ir, LLVMValueRef function);
