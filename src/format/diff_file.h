/* Reads a unified diff, as git and diff -u write it. */
#pragma once

#include "model/project/changes.h"

/*
 * Errors start with `name` and the line. An empty text is a diff of nothing; any other needs a diff in it.
 * With `keeps_textless`, files that are deleted or only renamed are there too, by their names.
 */
Changes *diff_file_decode(GBytes *text, const char *name, bool keeps_textless, GError **error);
