/* Tells the user what the data lacks, and what has changed since it was recorded. */
#pragma once

#include "model/project/project.h"

/* Ends the progress line, and says so if some counts are known to be missing. */
void warn_of_gaps(const Project *project);

#define OF_OPTIMISED_LINES                                                                                             \
    "estimates: one instruction may serve several lines, and counts for only one\nBuild with -O0 for exact lines."

/* Says which of these FunctionProfiles' files are no longer what was compiled. */
void warn_of_edits(const Profile *profile, const GPtrArray *functions);

/* Names the functions whose counts are left out, since they are of an older version. */
void warn_of_set_aside(const Project *project);

/* Says so if functions have verdicts only from builds in which what they call was different. */
void warn_of_stale_verdicts(const Profile *profile, const GPtrArray *functions);

/* Says what figures of coverage lack in the modes that the data is of. */
void warn_of_modes(const Project *project);

/* Says so if the same source was built in two folders. */
void warn_of_copies(const Profile *profile, const GPtrArray *functions);

/* "WHO_HAS no source for 2 files…" */
void warn_of_missing_sources(const Profile *profile, const GPtrArray *functions, const char *who_has);
