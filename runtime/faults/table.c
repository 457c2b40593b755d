#include "faults/table.h"

#include "modules.h"
#include "system.h"

#include <dlfcn.h>

uint64_t fault_next_number(const uint8_t **numbers)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = *(*numbers)++;
        number |= (uint64_t)(byte & 0x7f) << shift % 64;
        if (byte < 0x80)
            return number;
    }
}

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word = 0;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

static uintptr_t address_at(const uint8_t *bytes)
{
    return (uintptr_t)bytes + (uintptr_t)(int32_t)word_at(bytes);
}

/* Returns the kind of its last step. */
static FaultStep skip_numbers(const uint8_t **numbers)
{
    FaultStep last = FAULT_END;
    fault_next_number(numbers);
    for (FaultStep step; (step = (FaultStep)(fault_next_number(numbers) % FAULT_STEP_KINDS)); last = step)
        for (int arguments = fault_step_arguments(step); arguments; arguments--)
            fault_next_number(numbers);
    return last;
}

/* Returns a record's tag: that of the instruction, or else that of its function, or null. */
static const uint8_t *search(const uint8_t *at, const uint8_t *end, uintptr_t instruction)
{
    const uint8_t *function = NULL;
    while (at < end) {
        const uint8_t *first = at;
        bool is_listed = false;
        for (; at + sizeof(uint32_t) < end && !is_fault_tag(word_at(at)); at += sizeof(uint32_t))
            is_listed |= address_at(at) == instruction;
        const uint8_t *tag = at;
        at += sizeof(uint32_t);
        if (at >= end)
            break;
        const bool is_function = skip_numbers(&at) == FAULT_IN_FUNCTION;
        if (is_listed && !is_function)
            return tag;
        if (is_function && instruction - address_at(first) < word_at(first + sizeof(uint32_t)))
            function = tag;
    }
    return function;
}

/* Some programs take faults all the time, at a few places. An entry is checked by its place in the table. */
static const uint8_t *search_or_recall(const LoadedModule *module, uintptr_t instruction)
{
    enum { RECALLED = 256 };
    static struct {
        _Atomic uint64_t check;
        const uint8_t *_Atomic tag;
    } recalled[RECALLED];
    const uint64_t key = instruction * WIDE_MULTIPLIER + known_units[module->first].id, index = key >> 56;
    const uint8_t *tag = recalled[index].tag;
    if (recalled[index].check != (key ^ (uintptr_t)tag)) {
        tag = search(module->faults.start, module->faults.end, instruction);
        recalled[index].tag = tag;
        recalled[index].check = key ^ (uintptr_t)tag;
    }
    return tag;
}

FaultRecord fault_record_at(uintptr_t instruction)
{
    const LoadedModule *module = module_at(instruction);
    const uint8_t *tag = module ? search_or_recall(module, instruction) : NULL;
    for (uint32_t i = tag ? module->first : 0; tag && i < known_units[module->first].module_end; i++)
        if (fault_tag(known_units[i].id) == word_at(tag))
            return (FaultRecord){known_units[i].id, tag + sizeof(uint32_t)};
    return (FaultRecord){0, NULL};
}
