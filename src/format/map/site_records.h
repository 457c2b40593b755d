/* The parts of a map that speculation reads: each function's nano-patterns and effects, and the memory mode's sites. */
#pragma once

#include "model/map/map.h"

void site_records_encode(const Unit *unit, GVariantDict *parts);

/* Returns false if they do not fit the unit's functions. */
bool site_records_decode(GVariant *parts, Unit *unit);
