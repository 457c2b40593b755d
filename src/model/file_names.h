/* Source files' names, as users give them and as they want to read them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Absolute and without links, as maps have it. Free it with g_free. */
char *file_resolve(const char *path);

/*
 * Whether a glob matches a path: all of it, a tail that follows a slash, or a folder above the file.
 * `*` matches slashes too. A pattern that starts with ./ or ../ is taken from the current directory.
 */
bool file_matches(const char *pattern, const char *path);

/* The same, but a project may well lie in a folder called src or tests: those that the current one is in do not count.
 */
bool file_matches_from_here(const char *pattern, const char *path);

/* Null-terminated lists of globs. Either may be null; with no `includes`, every file is included. */
typedef struct {
    char *const *includes, *const *excludes;
    bool is_from_here; /* As in file_matches_from_here. */
} FileFilter;

/* Appends to such a list. */
void patterns_add(char ***patterns, const char *pattern);

bool file_filter_passes(FileFilter filter, const char *path);

/* The part of `path` below the current directory, or all of it. */
const char *file_below_here(const char *path);

/* The same, and a file that is near, as when a build has a folder of its own, starts with ../ or ../../. */
const char *file_for_display(const char *path);

/* Resolves a path from the folder of the running executable. Free it with g_free. */
char *file_beside_program(const char *path);

/* 0 if there is no such file. */
uint64_t file_modified_ns(const char *path);

/* Splits FILE:LINE. Returns the file, for g_free, or null if it is not of that form. */
char *file_and_line(const char *place, uint32_t *line);
