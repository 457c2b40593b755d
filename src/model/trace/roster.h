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
    bool (*read_frame)(const Unit *unit, Cell site, Cell sum, Frame *frame);
} Roster;
