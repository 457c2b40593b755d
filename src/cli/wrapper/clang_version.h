/* A plugin works only in the major version of clang that it was built for. */
#pragma once

#include "base/error.h"

/* Fails, naming the package to install, unless `path` is a clang of that version. */
bool clang_check_version(const char *path, const char *version, GError **error);
