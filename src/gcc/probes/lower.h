/* Turns the current function's placeholders into code. */
#pragma once

#include "model/map/map.h"

typedef struct {
    uint64_t id;
    const char *symbol; /* Of its ProbeUnit. */
    GHashTable *stays;  /* As frame_plan_of takes it. */
} LoweredUnit;

void lower_function(const LoweredUnit *unit);
