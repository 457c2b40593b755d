/* The comments with which lcov and gcovr leave code out of coverage, such as LCOV_EXCL_LINE. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The values of both are stored in maps. */
typedef enum { EXCLUDED_LINES, EXCLUDED_BRANCHES, EXCLUDED_EXCEPTIONS, EXCLUDED_KIND_COUNT } ExcludedKind;
typedef enum { EXCL_LINE, EXCL_START, EXCL_STOP, EXCL_FUNCTION, EXCLUDED_EXTENT_COUNT } ExcludedExtent;

typedef struct {
    const char *file;
    uint32_t line;
    ExcludedKind kind;
    ExcludedExtent extent;
} Exclusion;

/* Appends an Exclusion for each marker in a file's text, in order. */
void exclusions_find(GArray *exclusions, const char *file, const char *text, size_t size);

/* "EXCL_BR_START", for g_free. */
char *exclusion_name(ExcludedKind kind, ExcludedExtent extent);
