/* Where each function's counters lie in its unit's block, and how a cell names one of its sites. */
#pragma once

#include "abi/probe.h"
#include "model/profile.h"

enum { MOST_DENSE_PATHS = 1 << 16 };

/* Orders the unit's functions and sets their layouts. Returns the size of its counters in bytes. */
uint64_t layout_assign(Unit *unit);

uint64_t layout_counter_bytes(const Function *function);

/* Whether those sizes can be reckoned, for a unit that was read from a file. */
bool layout_is_sound(const Unit *unit);

/* The function whose counters start at `offset`, or null. */
const Function *layout_function_at(const Unit *unit, uint64_t offset);

/* A wide function's path ids do not fit in a site's cell, so its sites with a path have a CELL_SUM as well. */
bool layout_is_wide(const Function *function);

/*
 * The cell for a site. If it `has_path`, the path's id is then added to its payload; for a wide function, only the
 * bits of the id that the CELL_SUM has no room for.
 */
Cell layout_site_cell(const Function *function, NodeId site, bool has_path);

/* The inverse. Returns false if the cells name no site of this unit. */
bool layout_read_frame(const Unit *unit, Cell site, Cell sum, Frame *frame);
