/* The named parts of a map: its functions' schemes, and its fused counters. */
#pragma once

#include "model/map/map.h"

/* A floating dictionary. */
GVariant *schemes_encode(const Unit *unit);

/* The unit must have its functions. Returns false if the parts do not fit them. */
bool schemes_decode(GVariant *parts, Unit *unit);
