/* The files on disk know better than builds' times which text is the newest, and which files have been deleted. */
#pragma once

#include "model/profile/profile.h"

/* Adds a SourceStatus wherever the disk says otherwise than the profile. Away from the sources it adds none. */
void profile_look_at_sources(Profile *profile);
