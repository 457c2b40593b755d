/* The programs and libraries of this process. Every function here needs the runtime's lock. */
#pragma once

#include "faults/section.h"

#include <stdbool.h>

/* A copy of what matters in a ProbeUnit, which dlclose may take away. */
typedef struct {
    uint64_t id;
    const ProbeUnit *unit; /* Where it was last loaded. This and the next are set for a module's first. */
    FaultTable faults;
    uint32_t module_first; /* The units of its module are [module_first, module_end). */
    uint32_t module_end;
} KnownUnit;

/* Indexed like ProbeThread.counters. */
extern KnownUnit *known_units;
extern uint32_t known_unit_count;

/* Units past the limit all get the second entry, whose counts are not kept. */
enum { UNREGISTERED_UNIT, SURPLUS_UNIT, FIRST_UNIT };

/* What a thread takes that runs them all. */
extern uint64_t modules_counter_bytes;

/* Whether the folder lacked one of the maps, as after a rebuild. */
extern bool modules_are_new;

/*
 * Gives every unit that was linked with `unit` an entry, and copies their maps to the folder. Returns the build id.
 * Unless every recorder `has_room` for that many more entries, they are not counted.
 */
uint64_t module_register(ProbeUnit *unit, bool has_room);

bool modules_have_unit(uint64_t id);

static inline uint32_t unit_index(const ProbeUnit *unit)
{
    return (uint32_t)(unit->entry_offset / sizeof(uint8_t *));
}
