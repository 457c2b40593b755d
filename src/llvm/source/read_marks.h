/* Finds the marks in the IR, and takes them out. */
#pragma once

#include "mapping/marks.h"
#include "llvm/ir/ir.h"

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
