/*
 * Tells an edit from a variant. Two different functions of one name and file are variants, and both stand, when both
 * were compiled from the newest text of all their files, as under two configurations. Otherwise the newer replaces
 * the older.
 */
#pragma once

#include "model/profile/profile.h"

typedef struct {
    const Function *function;
    const Unit *unit;
    bool current;
} Version;

/* Returns a Version for every function that was compiled. Those that are most up to date come first. */
GArray *newest_versions(const Profile *profile);

/* The Units of outlines that are of the newest text of files which are still compiled. The array does not own them. */
GPtrArray *newest_outlines(const Profile *profile);

/* The hash that `path` had when the unit was compiled, or 0. */
uint64_t unit_source_hash(const Unit *unit, const char *path);
