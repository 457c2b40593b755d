/* The one decoder of the frames that a thread keeps, and the numbers that the plugin's writer gives their sites. */
#pragma once

#include "abi/probe.h"
#include "model/profile/profile.h"

/* Returns the unit with this id, or null if its map is missing or damaged. What it counted is then left out. */
typedef const Unit *UnitFinder(uint64_t id, void *context);

typedef struct {
    uint32_t version; /* Of the file that they are in. */
    bool is_shared;   /* Several contexts have written them, so they cannot be read. */
    UnitFinder *find_unit;
    void *context;
} FrameSource;

/* Appends a Frame for each that `bytes` hold, outermost first. Returns the Loss flags for those that it cannot read. */
uint32_t frames_decode(FrameSource source, const void *bytes, size_t size, GArray *frames, bool *is_truncated);

/* The same for the one frame that is the key of an OverflowEntry. Returns false if the unit has no such site. */
bool frames_decode_key(uint32_t version, const Unit *unit, const uint64_t key[2], Frame *frame);

/*
 * The cell for a site. If it `has_path`, the path's id is then added to its payload; for a wide function, only the
 * bits of the id that the CELL_SUM has no room for.
 */
Cell frames_site_cell(const Function *function, NodeId site, bool has_path);
