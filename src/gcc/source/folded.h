/* In a variable's first value, g++ has changed a `?:` before a plugin can see it. The text tells what it was. */
#pragma once

#include "gcc/shim/notes.h"
#include "gcc/source/spelling.h"

/* It puts a constant or a plain variable last, and inverts the condition if that takes a swap. */
bool folded_arms_are_swapped(Token question, const FoldedArm arms[2]);

/*
 * It has made a minimum, a maximum or an absolute value. This is the condition, as a comparison of the first operand
 * with the second, or with 0.
 */
typedef struct {
    TokenSpan condition;
    bool if_less, if_equal;
} FoldedChoice;

/* Each operand has a name that is in it, or null. Returns false unless the text leaves no doubt. */
bool folded_choice_read(Token question, Token last, const char *const names[2], bool is_absolute, FoldedChoice *choice);
