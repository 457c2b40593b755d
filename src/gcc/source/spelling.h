/* Where a run of tokens is written, and how. It gives the same answers as src/clang/spelling.cpp. */
#pragma once

#include "gcc/source/tokens.h"

typedef struct {
    Token first, last;
} TokenSpan;

/* The same tokens, as they stand in a file. Returns false if they are only part of a macro's definition. */
bool span_in_file(TokenSpan span, TokenSpan *written);

typedef struct {
    Token at, end;    /* In a file. */
    const char *text; /* Interned; null if the source's text cannot be had. */
} SpelledText;

/* On one line and without comments. Inside a macro, it is the macro's name, a colon, and its words for that use. */
SpelledText span_spelled(TokenSpan span);

/* The same without the parentheses around it. */
SpelledText condition_spelled(TokenSpan span);

/* The use of a macro that is just this token, such as C's `and`; or else the token. */
Token token_as_written(Token token);

/* Whether the user wrote it, or it is part of assert or of a header that is included on request. */
bool token_is_users(Token token);
bool token_is_in_wanted_file(Token token);

/* Tells apart the tokens that one use of a macro puts at one place in a file. 0 outside macros. */
uint32_t token_expansion(Token token);
