/* The marks that a front end has left in a function's code. */
#pragma once

#include "mapping/blocks.h"
#include "mapping/front_end.h"
#include "model/map/map.h"

typedef struct {
    NoteKind kind;
    Position at;
    uint32_t last_line;
    const char *first, *second; /* The note's fields, interned. */
} Mark;

/* Returns false if the text is no note of ours. `file` is as the compiler names it. */
bool mark_parse(Mark *mark, const char *note, const char *file);

/* Of a decision. Its expression is numbered as the front end has done it. */
Operand mark_operand(const Mark *mark);

static inline bool mark_opens_function(const Mark *mark)
{
    return mark->kind == NOTE_FUNCTION || mark->kind == NOTE_INITIALISERS;
}

/* Of a statement or a condition: how many lines it goes on past its first. */
static inline uint32_t mark_more_lines(const Mark *mark)
{
    return mark->last_line - MIN(mark->at.line, mark->last_line);
}

typedef struct {
    CompilerValue call; /* Its first operand is the variable's address. */
    Mark mark;
} Declaration;

typedef struct {
    GHashTable *by_instruction; /* Mark by the call that carries it. */
    GHashTable *decisions;      /* Mark by the block whose terminator makes the decision. */
    GHashTable *files;          /* A Position's file, by the name that debug locations give it. */
    GArray *declarations;       /* Of Declaration. */
    GArray *constants;    /* Of Operand: those that turn out to be, as `(x = 1)` is. Both ways lead to one place. */
    const Mark *function; /* The one that opens it; for a part that clang has outlined, its first mark. */
} Marks;
