/* Moves a whole profile to other source paths, as if it had been built there. */
#pragma once

#include "model/map/renames.h"
#include "model/profile/profile.h"

/* Maps are encoded afresh, and all that names them or their functions follows. Those that become equal are merged. */
void profile_remap(Profile *profile, Renames *renames);
