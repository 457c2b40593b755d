/* C++ names as people write them, which is shorter than they are demangled. Each result is for g_free. */
#pragma once

/* Without anonymous and inline namespaces, ABI tags and the standard library's default template arguments. */
char *name_abridged(const char *name);

char *name_without_template_arguments(const char *name);
