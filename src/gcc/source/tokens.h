/* Moves between tokens, into macros and out of them. */
#pragma once

#include "gcc/source/texts.h"

/* All zeros stand for none. */
typedef struct {
    GccLocation in_macro; /* Or 0, and then it has the other two. */
    FilePlace place;
    const Lexeme *lexeme; /* Null if its file's text cannot be had. */
} Token;

Token token_at(GccLocation location);

/* The same for the end of a range, which GCC puts at a token's last character. */
Token token_ending_at(GccLocation location);

static inline bool token_exists(Token token)
{
    return token.in_macro || token.place.file;
}

bool tokens_are_one(Token left, Token right);

/* Each of these three is in a file. Where its characters are: */
Token token_spelled(Token token);
/* where the argument that it is part of is written, or else the macro that makes it is used; */
Token token_written(Token token);
/* and the outermost use of a macro that it comes from. */
Token token_outermost(Token token);

/* Whether it stands in a file, perhaps in a macro's argument, and not in a macro's definition. */
bool token_is_written_out(Token token);
bool token_is_argument(Token token);

/* The name of the macro that has made it, where that is used; and the last token of that use. */
Token token_use(Token token);
Token token_end_of_use(Token token);

/* The opening parenthesis of that macro's parameters; or null. */
const Lexeme *token_macro_parameters(Token token);

/* `words` has spaces between them. */
bool token_is(Token token, const char *words);

/* The next one either way, in the same use of a macro or in the same file; or none. */
Token token_beside(Token token, int direction);

/* The same, but it leaves a macro at its end. A macro that it comes to is seen as it is used. */
Token token_step(Token token, int direction);

Token token_partner(Token bracket);
