/* The notes of this compilation. A mark in the code has only its note's number. */
#pragma once

#include "gcc/shim/notes.h"
#include "mapping/marks.h"

NoteId note_table_add(Mark mark);
Mark *note_table_mark(NoteId note);
