/* Sections of ELF files, and of the objects in static libraries. */
#pragma once

#include "base/error.h"

/* Whether the file starts as an ELF file or a static library does. */
bool is_linkable(GBytes *file);
bool is_relocatable(GBytes *file); /* Of those, an object file or an archive of them. */
bool is_llvm_bitcode(GBytes *file);

/* Returns the GBytes of every section with this name. Errors give the cause alone. */
GPtrArray *sections_named(GBytes *file, const char *name, GError **error);
