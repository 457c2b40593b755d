/* In a variable's first value, g++ has made a minimum, a maximum or an absolute value of a `?:` before a plugin can see
 * it. */
#pragma once

#include "gcc/source/spelling.h"

/* Its condition, as a comparison of the first operand with the second. That of an absolute value is with 0. */
typedef struct {
    TokenSpan condition;
    bool if_less, if_equal;
} FoldedChoice;

/* Each operand has a name that is in it, or null. Returns false unless the text leaves no doubt. */
bool folded_choice_read(Token question, Token last, const char *const names[2], bool is_absolute, FoldedChoice *choice);
