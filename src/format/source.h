/* The text of a source file, as it was when it was compiled. */
#pragma once

#include "model/profile/profile.h"

typedef enum { SOURCE_FOUND, SOURCE_CHANGED, SOURCE_MISSING } SourceState;

/* "cannot be read" */
const char *source_problem(SourceState state);

/* Looks in the profile, and then on disk. Sets `text`, unless that is null, when it is found. */
SourceState source_read(const Profile *profile, SourceFile file, GBytes **text);

/* Lines, without their endings or a byte-order mark. A carriage return alone ends one for clang, but not for diff. */
GPtrArray *text_lines(GBytes *text, bool return_ends_line);

/* Gives a unit the hashes and markers of the files that its functions lie in, and of `others` unless that is null. */
void unit_read_sources(Unit *unit, const GPtrArray *others);
