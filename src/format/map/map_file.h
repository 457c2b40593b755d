/* A unit's map as bytes: in an object file, in a data folder and inside an archive. */
#pragma once

#include "model/map/map.h"

/* Sets the unit's `encoded` and `id`. Every file that it names must be among its `files`. */
void map_file_encode(Unit *unit);

/* Returns null, with the cause in `error`, unless the map is whole and all that it says is consistent. */
Unit *map_file_decode(GBytes *file, GError **error);

/* The id that its unit has. */
uint64_t map_file_id(GBytes *file);
