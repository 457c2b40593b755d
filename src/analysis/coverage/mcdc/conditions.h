/* MC/DC by place in the source. A condition is shown to matter if any one instantiation or variant shows it. */
#pragma once

#include "analysis/coverage/scope.h"

typedef struct {
    const BooleanExpression *expression; /* Of the instantiation in which most vectors ran. */
    uint32_t index;
    bool is_shown[2];
    const Function *function; /* That instantiation. */
    bool has_others;          /* It has run in another too. */
    bool is_lower_bound;      /* It may have been shown, by paths that the data does not tell apart. */
} ConditionCount;

/* An array of them, which holds a reference to each one's expression. */
GArray *condition_counts_new(void);

/* In the order of files and places. Functions whose data has no MC/DC are left out. */
GArray *conditions_of(const GPtrArray *functions, const Scope *scope);

/* Whether one that counts as not shown may have been. */
bool conditions_are_lower_bound(const GArray *conditions);

static inline bool profiled_has_mcdc(const FunctionProfile *profiled)
{
    return profiled->function->has_operands && !profiled_lacks_paths(profiled);
}

static inline const Decision *condition_decision(const ConditionCount *condition)
{
    return condition->expression->conditions[condition->index].decision;
}

static inline bool condition_is_covered(const ConditionCount *condition)
{
    return condition->is_shown[0] && condition->is_shown[1];
}
