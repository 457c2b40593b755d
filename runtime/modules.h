/* The programs and libraries of this process. Every function here needs the runtime's lock. */
#pragma once

#include "abi/probe.h"

#include <stdbool.h>

/* A copy of what matters in a ProbeUnit, which dlclose may take away. */
typedef struct {
    uint64_t id;
    uint64_t bytes;        /* Of its counters, in whole pages. */
    uint32_t module_first; /* The units of its module are [module_first, module_end). */
    uint32_t module_end;
} KnownUnit;

/* Indexed like ProbeThread.entries. */
extern KnownUnit *known_units;
extern uint32_t known_unit_count;

/* Units past the limit all get this entry, whose counts are not kept. */
enum { SURPLUS_UNIT, FIRST_UNIT };

/* Whether the folder lacked one of the maps, as after a rebuild. */
extern bool modules_are_new;

/*
 * Gives every unit that was linked with `unit` an entry, and copies their maps to the folder. Returns the build id.
 * Unless every slot `has_room` for that many more entries, they are not counted.
 */
uint64_t module_register(ProbeUnit *unit, bool has_room);

uint32_t unit_index(const ProbeUnit *unit);
