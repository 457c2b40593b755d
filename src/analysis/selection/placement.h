/* Finds the code that a run must have passed for an edit to matter to it. In doubt it takes more. */
#pragma once

#include "analysis/selection/edits.h"
#include "analysis/selection/test_set.h"

typedef enum {
    /* The edit is placed. */
    CAUSE_STATEMENT,
    CAUSE_BLOCK,
    CAUSE_FUNCTION,
    /* It may matter to any program that has its file. */
    CAUSE_DIRECTIVE,
    CAUSE_DECLARATION,
    CAUSE_CONSTEXPR,
    CAUSE_WHOLE_FILE,
    CAUSE_UNMENTIONED,
    /* To any test. */
    CAUSE_UNKNOWN_FILE,
    /* These are not of one edit. */
    CAUSE_OUTSIDE_TESTS,
    CAUSE_FIRST_USE,
    CAUSE_STALE,
    CAUSE_UNPROBED,
    /* These choose no test. */
    CAUSE_NO_CODE,
    CAUSE_PROSE,
    CAUSE_COUNT,
} SelectionCause;

static inline bool cause_is_placed(SelectionCause cause)
{
    return cause <= CAUSE_FUNCTION;
}

typedef struct {
    SelectionCause cause;
    uint32_t line;            /* In the earlier text. */
    const Function *function; /* Null unless it is in one. */
    GArray *step_sets;        /* Empty unless it is placed. */
} Placement;

/* An array of Placement, one for each edit. `functions` are those that start in the file, as it was before. */
GArray *placements_of(const GArray *before, const GArray *after, const GArray *edits, const GPtrArray *functions);
