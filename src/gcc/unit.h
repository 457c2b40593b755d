/* Puts a unit's map and its ProbeUnit in the object. */
#pragma once

#include "model/map/map.h"

/* Returns the ProbeUnit's symbol. Equal units of several objects become one. */
const char *gcc_emit_unit(Unit *unit, uint64_t counter_bytes);
void gcc_emit_outline(Unit *unit);

/* As directives of the assembler. */
void append_bytes(GString *text, GBytes *bytes);
