/* Finds the source files that a diff names. */
#pragma once

#include "model/project/changes.h"

/*
 * Sets each file's `path` to one of `paths`, a set of interned strings. A name is taken from the repository's root, or
 * else from the current directory or one above it, and failing that as the end of a path. Fails if it fits several.
 */
bool changes_find_files(Changes *changes, GHashTable *paths, GError **error);

/* The name without git's b/ or the like. */
const char *changed_file_title(const ChangedFile *file);
