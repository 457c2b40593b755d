/*
 * The globs with which users include and exclude source files. They match as in file_matches, but are about the
 * project: one that is checked out below a folder called vendor or src is not all excluded or included by that name.
 */
#pragma once

#include <stdbool.h>

/* Null-terminated lists of globs. Either may be null; with no `includes`, every file is included. */
typedef struct {
    char *const *includes, *const *excludes;
} FileFilter;

bool file_filter_passes(FileFilter filter, const char *path);

bool file_is_included(const char *pattern, const char *path);
bool file_is_excluded(const char *pattern, const char *path);

/* From now on, patterns also match the file by this name, which leads to it through a link. Both are interned. */
void file_add_alias(const char *path, const char *alias);

/*
 * The top of the project that the current folder is in: the outermost folder with a build file, up to the top of the
 * repository. Without one it is that top, or else the current folder.
 */
const char *project_root(void);
