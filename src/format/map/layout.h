/* Where each function's counters lie in its unit's block, and its sites in the unit's site space. */
#pragma once

#include "model/map/map.h"

enum { MOST_DENSE_PATHS = 1 << 16, WIDE_SITE_SPAN = 4 };

/* Orders the unit's functions and sets their layouts. Returns the size of its counters in bytes. */
uint64_t layout_assign(Unit *unit);

uint64_t layout_counter_bytes(const Function *function);

/* Whether those sizes can be reckoned, for a unit that was read from a file. */
bool layout_is_sound(const Unit *unit);

/* The function whose counters start at `offset`, or null. */
const Function *layout_function_at(const Unit *unit, uint64_t offset);

/* Its path ids take more than 32 bits. A site of it then has a number only for each value of their top bits. */
bool layout_is_wide(const Function *function);

/* How many numbers a site with a path takes. */
uint64_t layout_site_span(const Function *function);

/* The last function in whose Layout the field at offset `field` is at most `value`; or null. */
const Function *layout_find(const Unit *unit, size_t field, uint64_t value);
