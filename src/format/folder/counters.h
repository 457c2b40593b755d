/* Turns a unit's block of counters into Counts. */
#pragma once

#include "model/map/map.h"
#include "model/profile/counts.h"

/* Each returns false if no program could have made these counts. */

/* `counters` is changed. */
bool counters_read(const Unit *unit, uint64_t *counters, uint64_t bytes, Counts *counts);

/* What a word of a block has gained. */
typedef struct {
    uint64_t index, amount;
} Gain;

/* The same for an array of those, which is changed. `counters` is the block as it was later. */
bool counters_read_gains(const Unit *unit, const uint64_t *counters, uint64_t length, GArray *gains, Counts *counts);

/* For a path that was counted somewhere else. */
bool counters_add_path(const Function *function, PathId path, uint64_t count, Counts *counts);

bool count_is_plausible(uint64_t count);
