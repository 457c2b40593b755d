/* The profile that guides this compilation. */
#pragma once

#include "model/project/guide.h"

/* Null, with no error, if none is named. Fails unless it can be read in full. */
Guide *guidance_read(GError **error);

/* Names the unit's functions that have changed since the profile was recorded, for g_free; or null if none has. */
char *guidance_mismatches(const Guide *guide, const Unit *unit);
