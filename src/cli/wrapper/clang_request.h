/* Reads clang's command line. */
#pragma once

#include "cli/wrapper/clang_options.h"
#include "cli/wrapper/request.h"

/* `arguments` must outlive the request, which must be cleared whatever this returns. */
bool request_read(Request *request, const Argument *arguments, size_t count, GError **error);
