/* The lines that a diff adds or changes. */
#pragma once

#include "model/error.h"

#include <stdint.h>

typedef struct {
    uint32_t number;
    char *text; /* Without its ending. */
} ChangedLine;

typedef struct {
    char *name;       /* As the diff has it, prefix and all. */
    const char *path; /* The source file that it is, once that has been found; otherwise null. */
    GArray *lines;    /* Of ChangedLine, in order. */
} ChangedFile;

/* An array of ChangedFile. */
typedef GPtrArray Changes;

Changes *changes_new(void);
ChangedFile *changes_add_file(Changes *changes, const char *name);

/*
 * Sets each file's `path` to one of `paths`, a set of interned strings. Names are taken from the current directory or
 * one above it, and failing that as the end of a path. Fails if a name fits several.
 */
bool changes_find_files(Changes *changes, GHashTable *paths, GError **error);

bool changed_file_has_line(const ChangedFile *file, uint32_t line);
