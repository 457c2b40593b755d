/* A profile in one file: what `merge` writes, and the records that `run` keeps in a folder. */
#pragma once

#include "model/profile/profile.h"

/*
 * The bytes depend only on what the profile holds, and not on the order in which it was gathered. Tidies its counts.
 * `absorbed` may be null; it lists the ids of the folder's files whose contents this archive has taken over.
 */
GBytes *archive_encode(Profile *profile, const GArray *absorbed);

/* Appends to `absorbed` unless that is null. Returns null, with the cause in `error`, if the archive is damaged. */
Profile *archive_decode(GBytes *file, GArray *absorbed, GError **error);
