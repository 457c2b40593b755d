/* How a profile's snapshots give its totals, and how profiles are merged and subtracted. */
#pragma once

#include "model/profile/profile.h"

/* Where new counts of the run with this id go: with it if it has a label, and otherwise with the rest of `origin`. */
Counts *profile_counts_of(Profile *profile, uint64_t origin, uint64_t run);

/* Adds the totals of `other`, which has no snapshots and may be `profile` itself, to the snapshots of `profile`. */
void profile_add_totals(Profile *profile, const Profile *other, uint64_t origin);

/* Works out the totals from the snapshots. Intervals that overlap in part are among the `problems` afterwards. */
void profile_add_up(Profile *profile);

/* Moves everything in `other` to `profile`, but for the totals. What both have counted is kept once. */
void profile_absorb(Profile *profile, Profile *other);

/* Leaves what has happened since `earlier`. Returns false if that is no snapshot of this profile. */
bool profile_subtract(Profile *profile, Profile *earlier);
