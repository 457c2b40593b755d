/* The named parts of a map that say more of its source: its main file, links to files, traits and expressions. */
#pragma once

#include "model/map/map.h"

void source_records_encode(const Unit *unit, GVariantDict *parts);

/* Returns false if they do not fit the unit. */
bool source_records_decode(GVariant *parts, Unit *unit);
