// Hashes what a function takes from outside its own text, so that an edit there also makes its old counts void.
#pragma once

#include "gcc/shim/gcc.hpp"

namespace footpath
{

uint64_t hash_of_type(tree type);
uint64_t hash_of_declaration(tree declaration);

// A macro can make a name or a string of __LINE__.
uint64_t hash_without_digits(const char *text, size_t length);

} // namespace footpath
