/* GCC folds C's conditions while it parses them. So they are found among a function's tokens, and wrapped beforehand.
 */
#pragma once

#include "gcc/shim/locations.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    C_OTHER, /* Any other operator. */
    C_VALUE, /* A name, a literal, ++ or --. */
    C_TYPE,  /* A word of a type, or a star. */
    C_OPEN,
    C_CLOSE,
    C_OPEN_BRACE,
    C_CLOSE_BRACE,
    C_AND,
    C_OR,
    C_NOT,
    C_QUESTION,
    C_COLON,
    C_COMMA,
    C_SEMICOLON,
    C_SEPARATOR, /* An assignment, or a keyword that an expression may follow. */
    C_IF,        /* Or `while`. */
    C_FOR,
    C_SWITCH,
    C_PRAGMA,
    C_PARALLEL_PRAGMA, /* Of OpenMP or OpenACC, which need the statement after them as it is. */
    C_PRAGMA_END,
} CTokenKind;

typedef struct {
    CTokenKind kind;
    GccLocation location;
} CToken;

/* Each is an index. */
typedef struct {
    uint32_t first, last;
    uint32_t owner; /* Its keyword or its operator. */
    bool is_value;  /* As in `a ?: b`. */
} CCondition;

/* `tokens` are a function's body, after macros are expanded. The result is for free(). Outer conditions come first. */
CCondition *hook_find_conditions(const CToken *tokens, uint32_t count, size_t *found);

#ifdef __cplusplus
}
#endif
