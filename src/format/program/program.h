/* The maps that a program, a library or an object file carries. Errors name the file. */
#pragma once

#include "model/profile/profile.h"

/* Returns a profile with one build that has never started. Fails unless footpath built some part of the file. */
Profile *program_read(const char *path, GError **error);

/*
 * The same for everything in a folder and below it; files that footpath did not build are passed by, and damaged ones
 * are among the profile's `problems`. Fails if there is none. `path` may be one program too. The paths of objects
 * that -flto has left as bitcode are appended to `unreadable`.
 */
Profile *programs_find(const char *path, GPtrArray *unreadable, GError **error);

/* The GBytes of each bitcode file that it carries, if any. */
GPtrArray *program_read_bitcode(const char *path, GError **error);
