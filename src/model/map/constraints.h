/* What taking an edge says about values that a function tests more than once, or sets and then tests. */
#pragma once

#include "graph/graph.h"

/* A set of inputs has one bit for each local variable, which may share it with others, and this for all else. */
enum { INPUT_MEMORY = 1 };

static inline uint32_t input_of_variable(uint32_t variable)
{
    return 2U << variable % 31;
}

/* The values are stored in maps. */
typedef enum {
    CONSTRAINT_RANGE, /* The subject is in its range. It is computed from the inputs. */
    CONSTRAINT_KILL,  /* The inputs may change. The subject, unless that is 0, is assigned. */
    CONSTRAINT_NEVER, /* No value of the subject's type takes this edge. */
    CONSTRAINT_STEP,  /* As a kill, but the subject only has the start of the range added to it. */
    /* Each of these follows a kill, and says what was assigned. It holds until the inputs of either side change. */
    CONSTRAINT_COPY, /* This subject. */
    CONSTRAINT_FLAG, /* 1 if this subject is in its range, and otherwise 0. */
    CONSTRAINT_KIND_COUNT,
} ConstraintKind;

/* From `low` up to `high`, wrapping around. Narrower values are sign-extended, and reals are numbered in their order.
 */
typedef struct {
    uint64_t low, high;
} ValueRange;

static inline bool value_range_has(ValueRange range, uint64_t value)
{
    return value - range.low <= range.high - range.low;
}

/* It must not be of all values. */
static inline ValueRange value_range_complement(ValueRange range)
{
    return (ValueRange){range.high + 1, range.low - 1};
}

typedef struct {
    EdgeId edge;
    uint32_t kind;    /* A ConstraintKind. */
    uint32_t subject; /* Numbers an expression without side effects, from 1. */
    uint32_t inputs;
    ValueRange range;
} Constraint;

static inline bool constraint_kills(const Constraint *constraint)
{
    return constraint->kind == CONSTRAINT_KILL || constraint->kind == CONSTRAINT_STEP;
}
