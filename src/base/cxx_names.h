/* C++ names as people write them, which is shorter than they are demangled. */
#pragma once

#include <stdbool.h>

/* A symbol as the source has it, and then what a compiler has added to name a copy, such as .isra.0. Interned. */
const char *symbol_name(const char *symbol, bool with_parameters);

/* Without anonymous and inline namespaces, ABI tags and the standard library's default template arguments. It lasts as
 * `name` does. */
const char *name_abridged(const char *name);

/* For g_free. */
char *name_without_template_arguments(const char *name);
