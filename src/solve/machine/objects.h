/* Pointers to objects, and where they may lead. */
#pragma once

#include "solve/machine/machine.h"

/* A pointer to new memory. In a proof it is part of the world, unless it `is_private`. */
Value memory_allocate(Machine *machine, Term size, bool is_private);

/* Whether `size` bytes there may be read, or written. Always true in a proof. */
Term memory_is_valid(const Machine *machine, Value pointer, Term size, bool for_writing);

/* In a proof, a pointer with no targets has one: the world. */
guint target_count(const Machine *machine, Value pointer);
PointerTarget target_at(const Machine *machine, Value pointer, guint index);
