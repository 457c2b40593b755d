/* Which files the code that is being compiled comes from. */
#pragma once

#include "model/map/renames.h"

/* Interned and absolute, so that every object agrees on it. */
const char *source_path(const char *as_compiled);

/* The source_path of each of the user's files that the front end read. */
GPtrArray *source_files_read(void);

/* That of the file that is being compiled. Null if it is a stream, or the front end has not run. */
const char *source_main_file(void);

/* As in Unit. */
uint64_t source_configuration(void);

/* The name by which the build reached a file through a symbolic link; or null. */
const char *source_alias(const char *path);

/* The most folders that a relative name has gone up from the current one. */
unsigned source_most_ascents(void);

/* Completes the unit with its source files. */
void unit_read_files(Unit *unit, Renames *renames);
