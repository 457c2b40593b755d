// The calls that stand for notes in a function's body, until its map has been read.
#pragma once

#include "gcc/shim/gcc.hpp"
#include "gcc/shim/notes.h"

namespace footpath
{

void declare_marks(const char *plugin);

// With no note, it only keeps its block from being merged away.
tree statement_mark(NoteId note, location_t at);

// Its value is that of the condition, which must be a truth value.
tree condition_mark(NoteId note, tree condition, location_t at);

bool is_mark(tree callee);
bool is_condition_mark(tree expression);

inline NoteId note_of(tree argument)
{
    return static_cast<NoteId>(tree_to_uhwi(argument));
}

} // namespace footpath
