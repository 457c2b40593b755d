/* The programs and libraries of this process. Every function here needs the runtime's lock. */
#pragma once

#include "sections.h"
#include "text.h"

#include <stdbool.h>

/* A copy of what matters in a ProbeUnit, which dlclose may take away. */
typedef struct {
    uint64_t id;
    uint32_t module_first; /* The units of its module are [module_first, module_end). */
    uint32_t module_end;
} KnownUnit;

/* A program or library where it was loaded. It may have been closed since. */
typedef struct LoadedModule {
    struct LoadedModule *next;
    const ProbeUnit *units;
    uint32_t first; /* Its first KnownUnit. */
    SectionBytes faults;
    struct CodeIndex *code; /* Null until it is to be sampled. */
} LoadedModule;

extern LoadedModule *loaded_modules;

/* The one that is loaded at this address now, or null. It needs no lock. */
const LoadedModule *module_at(uintptr_t address);

/* Of the program or library that holds the address, whether it has probes or not. */
void module_path_at(Text *path, const void *address);

/* Indexed like ProbeThread.counters. */
extern KnownUnit *known_units;
extern uint32_t known_unit_count;

/* Units past the limit all get this entry, whose counts are not kept. */
enum { SURPLUS_UNIT, FIRST_UNIT };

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

static inline bool unit_is_registered(const ProbeUnit *unit)
{
    return unit->entry_offset != offsetof(ProbeThread, no_counters);
}

/* One that is not registered counts as surplus. */
static inline uint32_t unit_index(const ProbeUnit *unit)
{
    return unit_is_registered(unit)
               ? (uint32_t)((unit->entry_offset - offsetof(ProbeThread, counters)) / sizeof(uint8_t *))
               : SURPLUS_UNIT;
}
