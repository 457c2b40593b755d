/* Function, line and branch counts by source file. A template's instantiations, and a function's variants, add up. */
#pragma once

#include "analysis/coverage/scope.h"

typedef struct {
    const char *symbol, *name;
    uint32_t line, column, end_line;
    uint64_t calls;
} FunctionCount;

/*
 * The count of whatever starts most often on the line: a function, a statement, or a condition outside macros. If none
 * of those does, it is how often a decision there was made; so each line with a branch is listed.
 */
typedef struct {
    uint32_t line;
    uint64_t count;
} LineCount;

typedef struct {
    uint32_t line;
    uint32_t decision; /* Which of the line's decisions, from 0. */
    uint32_t outcome;
    bool reached; /* Whether the decision was ever made. */
    uint64_t count;
} BranchCount;

/* Each array is ordered by line. */
typedef struct {
    const char *path;
    GArray *functions;
    GArray *lines;
    GArray *branches;
} FileCounts;

/* Returns an array of FileCounts, ordered by path. With a null `scope`, nothing is left out. */
GArray *file_counts_of(const GPtrArray *functions, const Scope *scope);

/* Null if the line is not listed. */
LineCount *file_counts_line(const FileCounts *file, uint32_t line);
