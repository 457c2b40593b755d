/* A function's boolean expressions, and what MC/DC knows of each. */
#pragma once

#include "model/map/map.h"

typedef enum {
    MCDC_UNIQUE_CAUSE, /* A condition needs two runs that differ only in it, and in their results. As in llvm-cov. */
    MCDC_MASKING,      /* Each of its outcomes needs a run in which no later condition overrides it. As in GCC. */
    MCDC_FORM_COUNT,
} McdcForm;

extern const char *const mcdc_form_names[MCDC_FORM_COUNT];

/* Where an outcome leads: the index of a later condition, or the count of conditions plus one of these. */
enum { TO_TRUE, TO_FALSE, TO_NOWHERE, EXIT_COUNT };

typedef struct {
    const Decision *decision;
    uint32_t next[2]; /* By outcome, true first. */
    bool is_shown[2]; /* In the unique-cause form the two are equal. */
} Condition;

/* A vector is a string, with one of these for each condition. */
enum { WAS_TRUE = 'T', WAS_FALSE = 'F', WAS_SKIPPED = '-' };

typedef struct {
    McdcForm form;
    uint32_t count;
    Condition *conditions; /* From left to right, without constants. */
    GPtrArray *vectors;    /* Those that ran, in the order of strcmp. */
    bool is_lower_bound;   /* A path is cut inside it, and it is not known which of the pieces ran together. */
} BooleanExpression;

BooleanExpression *expression_ref(const BooleanExpression *expression);
void expression_unref(BooleanExpression *expression);

typedef struct {
    BooleanExpression *expression; /* Null if the decision is in none. */
    uint32_t index;
} ConditionPlace;

typedef struct {
    GPtrArray *all;
    ConditionPlace *places; /* By decision. */
} BooleanExpressions;

/* They have no vectors yet. In the masking form, a condition that stands alone is an expression too. */
BooleanExpressions expressions_of(const Function *function, McdcForm form);
void expressions_clear(BooleanExpressions *expressions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BooleanExpressions, expressions_clear)

static inline char vector_value(uint32_t outcome)
{
    return outcome ? WAS_FALSE : WAS_TRUE;
}

static inline uint32_t vector_outcome(char value)
{
    return value == WAS_FALSE;
}
