/* A function's lines, with their text and counts. #line, #include or inlining may have put some in other files. */
#pragma once

#include "model/project/project.h"

typedef struct {
    const GPtrArray *lines; /* Null if they cannot be had, */
    const char *problem;    /* and then why: "cannot be read". */
} SourceText;

/* The result must outlive what is made from it. */
typedef SourceText SourceFinder(const Profile *profile, SourceFile file);

typedef struct {
    uint32_t line;
    const char *text; /* Empty if the file cannot be had. */
    bool is_counted;
    uint64_t count;
} SourceRow;

typedef struct {
    const char *path;
    const char *problem; /* Null if the rows have their text. */
    GArray *rows; /* Of SourceRow, in order: each line with code, and in the function's own file those between. */
} SourcePart;

/* Of SourcePart, one for each file. The function's own comes first. */
typedef GArray FunctionSource;

FunctionSource *function_source_of(const Profile *profile, const FunctionProfile *profiled, SourceFinder *find);

/* Or null. */
const SourceRow *source_part_row(const SourcePart *part, uint32_t line);

/* Or the empty string. */
const char *function_source_text(const FunctionSource *source, Position at);
