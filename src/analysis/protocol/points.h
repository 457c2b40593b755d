/* FILE:LINE in an expression. It stands for the first statement that starts on the line, in each function there. */
#pragma once

#include "analysis/protocol/expression.h"
#include "model/map/map.h"

/* Whether the term is a point, and the statement at `node` is that point. */
bool point_is_at(const ExpressionTerm *term, const Function *function, NodeId node);

/* Fails, with a suggestion, unless these Functions have the point, and no earlier term is the same one. */
bool point_verify(const Expression *expression, guint symbol, const GPtrArray *functions, GError **error);
