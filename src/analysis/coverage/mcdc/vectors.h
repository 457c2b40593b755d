/* Reads from a function's paths which outcomes of each expression's conditions went together. */
#pragma once

#include "analysis/coverage/mcdc/expression.h"
#include "model/project/project.h"

/*
 * Sets each expression's `vectors` and `is_lower_bound`. In the masking form a vector may lack its start, if a cut
 * hides that.
 */
void vectors_read(const BooleanExpressions *expressions, const FunctionProfile *profiled);
