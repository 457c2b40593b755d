/*
 * ccache and sccache reuse an object if the preprocessor's output is the same. But a map also holds what that output
 * lacks: each source's hash, its comments' markers, its columns and its absolute path.
 */
#pragma once

#include "cli/wrapper/request.h"

bool compiler_cache_is_asking(const Request *request);

/* Runs the command, which preprocesses, and adds to its output what the map depends on. Returns its exit status. */
int compiler_cache_preprocess(const Request *request, char **command, const char *library_folder);
