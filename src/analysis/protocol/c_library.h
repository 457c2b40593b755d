/* What glibc's headers and clang make of the calls that a user writes. */
#pragma once

#include <stdbool.h>

/* Interned: "fopen" for fopen64, "sscanf" for __isoc99_sscanf, and so on. Any other symbol stands for itself. */
const char *c_library_written_name(const char *symbol);

/* Whether this machine's C library has such a symbol. */
bool c_library_has(const char *name);

/* Whether clang compiles the likes of memcpy to instructions, which leave no call in a trace. */
bool c_library_is_built_in(const char *name);
