/* @FILE arguments, quoted as GCC and clang read them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends the argument, or what its file holds. Returns whether a file was read. */
bool response_expand(GPtrArray *arguments, const char *argument);

/* Returns an @FILE argument that stands for these. The file goes when the last process that inherits it ends. */
char *response_create(char *const *arguments, guint count);
