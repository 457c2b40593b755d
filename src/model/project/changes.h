/* What a diff changes. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    uint32_t number;
    char *text; /* Without its ending. */
} ChangedLine;

/* A line of a hunk. Each number is that of the next line, on a side that does not have this one. */
typedef struct {
    char mark; /* A space, - or +. */
    uint32_t old_number, new_number;
    char *text;
} DiffLine;

typedef struct {
    char *name;       /* As the diff has it, prefix and all. */
    const char *bare; /* The end of that, without the prefix that the diff's other name for it shows; or null. */
    const char *path; /* The source file that it is, once that has been found; otherwise null. */
    GArray *lines;    /* Of ChangedLine, in order. */
    GArray *hunks;    /* Of DiffLine, in order. */
    bool is_binary;   /* The diff says only that it differs. */
    bool is_edit;     /* The diff changes its text, and does not add, delete or rename it. */
    bool is_nearby;   /* There is a file of its name here, built or not. */
} ChangedFile;

/* An array of ChangedFile. */
typedef GPtrArray Changes;

Changes *changes_new(void);
ChangedFile *changes_add_file(Changes *changes, const char *name);

/* Whether any line from `first` to `last` is changed. */
bool changed_file_has_lines(const ChangedFile *file, uint32_t first, uint32_t last);

/* The same, and a line next to one that is only deleted counts too. */
bool changed_file_touches(const ChangedFile *file, uint32_t first, uint32_t last);

/*
 * The text after the diff; or with `backwards`, the text before it. Null unless the hunks fit. Lines that come from
 * the diff end with `ending`.
 */
GString *changed_file_apply(const ChangedFile *file, GBytes *text, bool backwards, const char *ending);
