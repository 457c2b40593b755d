/* Which conditions an expression's vectors show to matter, and which vectors would show the rest. */
#pragma once

#include "analysis/coverage/mcdc/expression.h"

/* Sets each condition's `is_shown`. */
void independence_find(BooleanExpression *expression);

/* By condition: whether it can change the result at all, as `a` in `a && 0` cannot. For g_free. */
bool *independence_is_possible(const BooleanExpression *expression);

/*
 * The one or two vectors that would show a condition, or those of its outcomes that `is_shown` lacks. There are none if
 * it cannot matter. Nothing says that the program can make these values come about.
 */
GStrv independence_advice(const BooleanExpression *expression, uint32_t index, const bool is_shown[2]);
