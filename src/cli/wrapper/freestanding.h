/* The runtime needs the C library, which a static program has only if its link names it. */
#pragma once

#include "cli/wrapper/request.h"

/* Fails, naming the flag, if the request would link probes into a program without that library. */
bool freestanding_check(const Request *request, GError **error);
