// What differs between C and C++. Each has a plugin of its own, with one file that defines these.
#pragma once

#include "gcc/shim/gcc.hpp"
#include "gcc/shim/notes.h"

namespace footpath
{

void language_start_unit();

// Gives a function that the plugin has declared what the front end expects of its own.
void language_adopt(tree function);

void language_start_function(tree function);

// Whether to parse its body as at -O0.
bool language_folds_early(tree function);

// Once GCC has parsed it, and before it is folded.
void language_mark_function(tree function);

// After that, and also for a template.
void language_finish_function(tree function);

} // namespace footpath
