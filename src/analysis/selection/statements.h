/* The blocks and statements of a file, as far as its tokens show them. */
#pragma once

#include "analysis/selection/edits.h"

enum { NO_LEXEME = G_MAXINT };

typedef struct {
    const Lexeme *lexemes;
    guint count;
    guint *partner;   /* By token: the other bracket of its pair, or NO_LEXEME. */
    guint *enclosing; /* By the gap before each token, and the one after the last: the open bracket, or NO_LEXEME. */
} Syntax;

/* The lexemes must outlive the result. */
Syntax syntax_of(const GArray *lexemes);
void syntax_clear(Syntax *syntax);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Syntax, syntax_clear)

/* As lexeme_is. False for an index that is out of range, and in a directive. */
bool syntax_has(const Syntax *syntax, guint index, const char *words);
bool syntax_span_has(const Syntax *syntax, LexemeSpan span, const char *words);

/* The brace that opens the innermost block of statements around a gap, or NO_LEXEME. */
guint syntax_block_around(const Syntax *syntax, guint gap);

/* The statement around a gap in a block, without any that it controls: `x = 1;`, or `if (x)`, or `case 1:`. */
LexemeSpan syntax_statement_around(const Syntax *syntax, guint gap);

/* Whether the token is the last of something like `if (x)`, `else` or `do`, which the next statement belongs to. */
bool syntax_ends_header(const Syntax *syntax, guint index);

/* How far a span's brackets go below where it starts, and where they end. */
typedef struct {
    int lowest, last;
} Depths;

Depths syntax_depths(const Syntax *syntax, LexemeSpan span, const char *opening, const char *closing);
