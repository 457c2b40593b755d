/* What a diff does to a file's tokens. Comments and spacing are not among them. */
#pragma once

#include "base/lexer.h"
#include "model/project/changes.h"

typedef struct {
    guint first, end;
} LexemeSpan;

/* Some tokens give way to others. Either span may be empty. */
typedef struct {
    LexemeSpan before, after;
} Edit;

/* An array of Edit, in order. The diff must lead from one array of Lexeme to the other. */
GArray *edits_between(const GArray *before, const GArray *after, const ChangedFile *file);
