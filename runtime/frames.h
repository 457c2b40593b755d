/* A slot's frame store: growing it, and turning frames that will never finish into counts. */
#pragma once

#include "slot_file.h"

enum { MAX_FRAME_EXTENTS = 12 };

/* Maps the store's first `bytes`, if they are not mapped already. */
void frames_map(SlotFile *file, uint32_t bytes);

/* Frames may start below this. */
Cell *frames_limit(const Slot *slot);

/* Whether the store is as large as it gets. Frames past its limit then all start at the limit. */
bool frames_are_full(const Slot *slot);

/* Doubles the store. Needs the lock. */
bool frames_grow(Slot *slot);

/* Counts the sites in [from, end) as unfinished, and empties their cells. */
void frames_abandon(Slot *slot, const Cell *from, const Cell *end, bool locked);

/* Empties what the slot's last owner left. If it died, its backtrace is saved in the folder. Needs the lock. */
void frames_inherit_from_owner(Slot *slot);

/* Fills the store of a forked child, and records that its parent has run the same prefixes. Needs the lock. */
void frames_inherit_from_parent(Slot *slot, const Cell *cells, size_t count);
