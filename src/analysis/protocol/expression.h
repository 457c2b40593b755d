/* A path expression, parsed: a regular expression over the names of calls and FILE:LINE points. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { MOST_MENTIONS = 1000, DEEPEST_NESTING = 100 };

/* A name or a point, however often the expression mentions it. */
typedef struct {
    char *text;    /* Without its quotes. */
    char *file;    /* Of a point; otherwise null. */
    uint32_t line; /* Of a point. */
    size_t offset; /* Of its first mention, in bytes. */
} ExpressionTerm;

/* An index into an expression's terms. */
typedef uint16_t ProtocolSymbol;

typedef enum { PART_MENTION, PART_SEQUENCE, PART_CHOICE, PART_REPEAT } PartKind;

typedef struct {
    PartKind kind;
    ProtocolSymbol symbol;     /* Of PART_MENTION. */
    bool may_skip, may_repeat; /* Of PART_REPEAT: `?` has the first, `+` the second and `*` both. */
} ExpressionPart;

typedef struct {
    char *text;
    GArray *terms; /* Of ExpressionTerm, in the order of their first mentions. */
    GArray *parts; /* Of ExpressionPart, in postfix order. */
    bool has_points;
} Expression;

/* On failure it sets `fault` to the offset in `text` that the error is about. */
Expression *expression_parse(const char *text, size_t *fault, GError **error);
void expression_free(Expression *expression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expression, expression_free)

static inline const ExpressionTerm *expression_term(const Expression *expression, guint symbol)
{
    return &g_array_index(expression->terms, ExpressionTerm, symbol);
}
