/* Source files' names, as users give them and as they want to read them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Absolute and without links, as maps have it. Free it with g_free. */
char *file_resolve(const char *path);

/*
 * Whether a glob matches a path: all of it, a tail that follows a slash, or a folder above the file.
 * `*` matches slashes too. A pattern that starts with ./ or ../ is taken from the current directory.
 */
bool file_matches(const char *pattern, const char *path);

/* Whether a pattern starts from the root or the current directory, and so is no tail. */
bool pattern_is_anchored(const char *pattern);

/* Appends to a null-terminated list, which may be null. */
void patterns_add(char ***patterns, const char *pattern);

/* Whether two paths end in the same name. */
bool files_share_name(const char *left, const char *right);

/* Resolved. */
const char *current_folder(void);

/* The part of `path` after `folder` and a slash; or null if it is not below it. */
const char *file_below(const char *folder, const char *path);

/* The part of `path` below the current directory, or all of it. */
const char *file_below_here(const char *path);

/* The same, and a file that is near, as when a build has a folder of its own, starts with ../ or ../../. */
const char *file_for_display(const char *path);

/* Resolves a path from the folder of the running executable. Free it with g_free. */
char *file_beside_program(const char *path);

static inline uint64_t nanoseconds_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* 0 if there is no such file. */
uint64_t file_modified_ns(const char *path);

/* Splits FILE:LINE. Returns the file, for g_free, or null if it is not of that form. */
char *file_and_line(const char *place, uint32_t *line);
