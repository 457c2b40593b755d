/* A piece of a macro's body, with the arguments of one use in place of the parameters. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A token as it is written. */
typedef struct {
    const char *text; /* Interned. */
    bool follows_space;
} Word;

/* Its words are for free(). */
typedef struct {
    Word *words;
    size_t count;
} Phrase;

void phrase_add(Phrase *phrase, const char *text, size_t length, bool follows_space);

/* `use` is the macro's name and its arguments in parentheses. The last parameter takes all that are left. */
Phrase phrase_substituted(Phrase body, Phrase parameters, Phrase use);

/* On one line, and interned. It frees the phrase. */
const char *phrase_finish(Phrase phrase);

#ifdef __cplusplus
}
#endif
