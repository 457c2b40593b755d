/* Reads all that a data folder holds, or an archive in its place. */
#pragma once

#include "model/profile/profile.h"

/* Fails only if nothing can be read at `path`. A damaged file inside a folder is one of the profile's `problems`. */
Profile *data_read(const char *path, GError **error);
