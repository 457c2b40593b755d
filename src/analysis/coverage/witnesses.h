/* Which runs have taken a path? */
#pragma once

#include "model/project/project.h"

typedef struct {
    const Run *run; /* Null for all that has no label. */
    uint64_t count;
} Witness;

/* An array of Witness, by label, without those that never took the path.  */
GArray *witnesses_of(const Profile *profile, const Path *path);
