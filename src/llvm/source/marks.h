/* The marks that the front end left in a function's IR. */
#pragma once

#include "model/map.h"
#include "llvm/ir.h"
#include "llvm/shim/hooks.h"

typedef struct {
    NoteKind kind;
    Position at;
    uint32_t last_line;
    const char *first, *second; /* The note's fields, interned. */
} Mark;

/* Returns false if the text is no note of ours. `file` is as the compiler names it. */
bool mark_parse(Mark *mark, const char *note, const char *file);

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
    LLVMValueRef call; /* Its first operand is the variable's address. */
    Mark mark;
} Declaration;

typedef struct {
    GHashTable *by_instruction; /* Mark by the call that carries it. */
    GHashTable *decisions;      /* Mark by the block whose terminator makes the decision. */
    GHashTable *files;          /* A Position's file, by the name that debug locations give it. */
    GArray *declarations;       /* Of Declaration. */
    const Mark *function;       /* The one that opens it; for a part that clang has outlined, its first mark. */
} Marks;

/*
 * Returns null if the function has no marks. Otherwise nothing uses their values any more, and every decision has a
 * branch of its own, also where clang had only computed a value. Each catch handler starts a block.
 */
Marks *marks_read(const Ir *ir, LLVMValueRef function);

/* By its debug location. `near` stands in if it has none, and gives the file if no mark is in the same one. */
Position marks_place_of(const Marks *marks, LLVMValueRef instruction, Position near);

/* Removes the marks from the IR as well. */
void marks_free(Marks *marks);

/* Removes the strings that the marks of a module used. */
void marks_remove_notes(LLVMModuleRef module);

/* Removes the marks too, from a copy of a module whose marks have been read. */
void marks_remove_all(LLVMModuleRef module);
