/* C and C++ source as tokens, before preprocessing. Any bytes will do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A word, a number, a literal, or one character of punctuation. */
typedef struct {
    const char *text; /* In the source. */
    uint32_t length;
    uint32_t line, column; /* As a compiler counts them. */
    uint32_t diff_line;    /* As diff does, for which a carriage return ends no line. */
    bool is_joined;        /* It touches the token before, and a space there could change the meaning. */
    bool in_directive;     /* A directive ends with an empty token. */
} Lexeme;

/* An array of Lexeme, which point into `text`. */
GArray *lexemes_of(const GString *text);

bool lexemes_are_equal(const Lexeme *left, const Lexeme *right);
bool lexeme_is_word(const Lexeme *lexeme);

/* `words` has spaces between them. */
bool lexeme_is(const Lexeme *lexeme, const char *words);
