/* The code that one traced process ran. */
#pragma once

#include "abi/probe.h"
#include "model/profile.h"

typedef struct {
    const Unit *unit; /* Null if its map is missing. */
    uint32_t index;
} FunctionPage;

typedef struct {
    GPtrArray *units;
    GArray *pages; /* Of FunctionPage, by number. */
    /* Decodes a frame's cells; false if they fit nothing in the unit. */
    bool (*read_frame)(const Unit *unit, Cell site, Cell sum, Frame *frame);
} Roster;
