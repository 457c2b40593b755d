/* --remap, which moves sources from where they were built. */
#pragma once

#include "model/profile/profile.h"

extern const GOptionEntry remap_options[];

/* Applies --remap. The functions that read DATA do so themselves. */
void input_remap(Profile *profile);

/* The same for the maps' paths alone, which keeps their ids. */
void input_rename_files(const Profile *profile);

/* The same for one interned path. */
const char *input_renamed(const char *path);

/* Says which --remap rules have moved nothing. */
void warn_of_idle_renames(const Profile *profile);
