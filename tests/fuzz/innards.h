/*
 * A data file without its checksums, compression and runs of zeros, which would stop or waste nearly every mutation.
 * Any bytes are the innards of some file.
 */
#pragma once

#include <glib.h>

GBytes *innards_of(GBytes *file);

/* A file of the same kind as `like`. */
GBytes *file_around(GBytes *innards, GBytes *like);
