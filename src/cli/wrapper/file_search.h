/* Looks for a name in an object, an archive or a program, without reading its structure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether `path` is a regular file with `text` in its first `most` bytes. */
bool file_has_text(const char *path, const char *text, size_t most);
