/* Function, line, branch and MC/DC counts by source file. A template's instantiations, and a function's variants, add
 * up. */
#pragma once

#include "analysis/coverage/mcdc/conditions.h"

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
    Position at;
    Choice choice; /* For the way into a catch handler, a decision with the text "catch" and no place. */
} BranchCount;

/* Each array is ordered by line. */
typedef struct {
    const char *path;
    GArray *functions;
    GArray *lines;
    GArray *branches;
    GArray *conditions; /* Of ConditionCount. */
    uint32_t definitions, definitions_called;
    bool lacks_counts; /* They are 1 for whatever ran. */
} FileCounts;

/* Returns an array of FileCounts, ordered by path. With a null `scope`, nothing is left out but MC/DC. */
GArray *file_counts_of(const GPtrArray *functions, const Scope *scope);

/* Or null. */
FileCounts *file_counts_find(const GArray *files, const char *path);

/* The index of the first one that is on this line or a later one. */
guint file_counts_first_branch(const FileCounts *file, uint32_t line);
guint file_counts_first_condition(const FileCounts *file, uint32_t line);

/* The LineRanges in which no line ran. Each starts and ends with one that is listed. */
GArray *file_counts_missing_lines(const FileCounts *file);

/* Null if the line is not listed. */
LineCount *file_counts_line(const FileCounts *file, uint32_t line);
