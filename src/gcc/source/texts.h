/* The tokens of the source as it is written. GCC keeps only their places. */
#pragma once

#include "base/lexer.h"
#include "gcc/shim/locations.h"

/*
 * The token that starts at a place, or with `may_be_inside` that holds it; or null if the text does not fit. Its file's
 * others lie before and after it, between two without text.
 */
const Lexeme *lexeme_at(FilePlace place, bool may_be_inside);

/* The next one either way, outside other directives than its own; or null. */
const Lexeme *lexeme_step(const Lexeme *lexeme, int direction);

/* The bracket that pairs with this one, or null. */
const Lexeme *lexeme_partner(const Lexeme *bracket);

/* 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
int lexeme_nesting(const Lexeme *lexeme);

static inline bool lexemes_touch(const Lexeme *first, const Lexeme *second)
{
    return first->text + first->length == second->text;
}
