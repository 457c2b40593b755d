/* Which files the code that is being compiled comes from. */
#pragma once

#include <glib.h>

/* Interned and absolute, so that every object agrees on it. */
const char *source_path(const char *as_compiled);

/* The source_path of each of the user's files that the front end read. */
GPtrArray *source_files_read(void);
