/* Follows lines from an earlier build to a later one, through the edits between. It can do without their source. */
#pragma once

#include "model/project/project.h"

typedef struct {
    GHashTable *lines;       /* By a later Position, with no column: the earlier one. */
    GHashTable *definitions; /* By the first FunctionProfile of a later definition: the earlier one's array of them. */
    GPtrArray *earlier, *later; /* As definitions_of gives them. */
} MovedLines;

typedef struct {
    const Profile *profile;
    const GPtrArray *functions; /* Of FunctionProfile. */
} Revision;

/* They may have been built in different folders. */
MovedLines moved_lines_between(Revision earlier, Revision later, LineFinder *find_lines);
void moved_lines_clear(MovedLines *moved);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MovedLines, moved_lines_clear)

/* Where a later line was; or null if it is new. A line that was edited in place is the same line. */
const Position *moved_lines_origin(const MovedLines *moved, const char *file, uint32_t line);
