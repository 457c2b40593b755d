/* The text of a source file, as it was when it was compiled. */
#pragma once

#include "model/profile.h"

typedef enum { SOURCE_FOUND, SOURCE_CHANGED, SOURCE_MISSING } SourceState;

/* Looks in the profile, and then on disk. Sets `text`, unless that is null, when it is found. */
SourceState source_read(const Profile *profile, SourceFile file, GBytes **text);

/* Its lines, without their endings or a byte-order mark, and counted as clang counts them. */
GPtrArray *source_lines(GBytes *text);
