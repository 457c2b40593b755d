/* One function as GCC and as clang have compiled it. Their maps have the same decisions, but not the same steps. */
#pragma once

#include "model/project/newest.h"

/*
 * Where it can, it takes GCC's out of `versions`, and gives their counts to clang's. Returns the new counts, or null if
 * there is nothing to join.
 */
Counts *counterparts_join(GArray *versions, const Counts *counts, const Profile *profile);
