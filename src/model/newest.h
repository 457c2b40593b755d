/*
 * Tells an edit from a variant. Two different functions of one name and file are variants, and both stand, when they
 * were compiled from the same text into programs that are both up to date. Otherwise the newer replaces the older.
 */
#pragma once

#include "model/profile.h"

typedef struct {
    const Function *function;
    const Unit *unit;
    bool current;
} Version;

/* Returns a Version for every function of every unit. Those that are most up to date come first. */
GArray *newest_versions(const Profile *profile);

/* The hash that `path` had when the unit was compiled, or 0. */
uint64_t unit_source_hash(const Unit *unit, const char *path);
