/*
 * GCC starts each of its own programs through the wrapper, which so sees what is compiled and linked without reading
 * the user's command line.
 */
#pragma once

#include "cli/wrapper/request.h"

enum { EXIT_BAD_USAGE = 2, EXIT_CANNOT_RUN = 127 };

/* `command` is null-terminated. Returns an exit status, unless it has become that program. */
int step_run(const Request *request, char **command);

/* Never returns. */
G_GNUC_NORETURN void become(char **command);
