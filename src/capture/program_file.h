/* What execve would make of a file, and whether that can be recorded. Errors give the cause alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The x86-64 file to run, and then its arguments from the zeroth. For a script, that is its interpreter. */
GPtrArray *program_words(const char *path, char *const *arguments, GError **error);

/* Of a file with machine code, which may be known by another name. It sets `changes_rights` if that is why not. */
bool program_can_be_traced(const char *path, const char *name, bool *changes_rights, GError **error);
