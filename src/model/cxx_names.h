/* C++ names as people write them, which is shorter than they are demangled. */
#pragma once

/* Without anonymous and inline namespaces, ABI tags and the standard library's default template arguments. It lasts as
 * `name` does. */
const char *name_abridged(const char *name);

/* For g_free. */
char *name_without_template_arguments(const char *name);
