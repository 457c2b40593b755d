/* What each process has mapped where. */
#pragma once

#include "model/machine/branch_record.h"
#include "model/machine/modules.h"

typedef struct {
    uint64_t start, end, offset;
    CodeModule *module;
} Mapping;

/* Arrays of Mapping, in order and apart, by process id. */
typedef GHashTable Spaces;

Spaces *spaces_new(void);

/* It replaces whatever it overlaps. */
void spaces_map(Spaces *spaces, uint32_t process, Mapping mapping);
void spaces_fork(Spaces *spaces, uint32_t parent, uint32_t child);
void spaces_exec(Spaces *spaces, uint32_t process);

/* Or null. The result holds until the next change. */
const Mapping *spaces_find(Spaces *spaces, uint32_t process, uint64_t address);

static inline CodeAddress mapping_address(const Mapping *mapping, uint64_t address)
{
    return mapping && mapping->module->is_kept
               ? code_address(mapping->module->number, address - mapping->start + mapping->offset)
               : ELSEWHERE;
}
