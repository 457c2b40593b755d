/* The lines that a diff adds or changes. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    uint32_t number;
    char *text; /* Without its ending. */
} ChangedLine;

typedef struct {
    char *name;       /* As the diff has it, prefix and all. */
    const char *bare; /* The end of that, without the prefix that the diff's other name for it shows; or null. */
    const char *path; /* The source file that it is, once that has been found; otherwise null. */
    GArray *lines;    /* Of ChangedLine, in order. */
    bool is_binary;   /* The diff says only that it differs. */
} ChangedFile;

/* An array of ChangedFile. */
typedef GPtrArray Changes;

Changes *changes_new(void);
ChangedFile *changes_add_file(Changes *changes, const char *name);

/* Whether any line from `first` to `last` is changed. */
bool changed_file_has_lines(const ChangedFile *file, uint32_t first, uint32_t last);
