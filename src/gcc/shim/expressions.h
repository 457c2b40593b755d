/* Takes apart what the current function's statements compute. */
#pragma once

#include "gcc/shim/gimple.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    EXPRESSION_UNKNOWN,
    EXPRESSION_INTEGER,
    EXPRESSION_REAL,
    EXPRESSION_ADDRESS,   /* Of the object that is its operand. */
    EXPRESSION_TEMPORARY, /* The compiler's own, which no pointer reaches. */
    EXPRESSION_VARIABLE,
    EXPRESSION_ACCESS, /* To memory, through its operands. */
    EXPRESSION_COPY,
    EXPRESSION_EXTENSION,
    EXPRESSION_NEGATION,
    EXPRESSION_SUM,
    EXPRESSION_COMPARISON,
    EXPRESSION_OTHER,
} GccExpressionKind;

typedef struct {
    GccExpressionKind kind;
    unsigned width;  /* 0 for a real. */
    uint64_t number; /* An integer, sign-extended; or the width before an extension; or what tells it from others of its
                        kind. */
    double real;
    bool is_unsigned; /* Its operands are. */
    bool if_less, if_equal, if_greater, if_unordered;
    GccValue operands[2]; /* The second may be null. */
} GccExpression;

GccExpression gcc_expression_of(GccValue value);

/* What it assigns, or branches on. */
GccExpression gcc_expression_in(GccStatement statement);

/* Null if it has none. */
GccValue gcc_result_of(GccStatement statement);

/* Whether it may change memory other than its result. */
bool gcc_has_other_effects(GccStatement statement);

typedef struct {
    GccBlock block;
    uint64_t low, high;
} GccCase;

/* 0 unless it is a switch. The first is the default. */
unsigned gcc_case_count(GccStatement statement);
GccCase gcc_case_of(GccStatement statement, unsigned index);

#ifdef __cplusplus
}
#endif
