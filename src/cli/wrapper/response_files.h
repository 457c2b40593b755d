/* An @FILE argument, quoted as GCC and clang read it. */
#pragma once

#include <glib.h>

/* Returns one that stands for these. The file goes when the last process that inherits it ends. */
char *response_create(char *const *arguments, guint count);
