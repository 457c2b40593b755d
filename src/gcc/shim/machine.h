/* Reads the current function's machine instructions, just before GCC prints them. */
#pragma once

#include "gcc/shim/gimple.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The whole text of a marker: assembly that does nothing, whose operands are its number and the values to follow. */
#define MARKER_TEXT "/* marker */"

/* One of those values is `addend` plus what a register holds, or the memory at `offset` from that, or nothing. */
typedef struct {
    uint32_t marker, operand;
    enum { HELD_NOWHERE, HELD_IN_REGISTER, HELD_IN_MEMORY } place;
    unsigned dwarf_register;
    uint64_t offset, addend;
} HeldValue;

typedef struct {
    GccPlace place;
    GccLocation access; /* Of the expression whose memory it uses; or 0. */
    bool may_fault, only_loads;
    uint32_t marker;         /* The last since a label, a call or a probe; or 0. */
    const HeldValue *values; /* Of the markers since then, the latest last. */
    size_t value_count;
} MachineInstruction;

/* Each puts a label before the instruction that the hook was called for, or after the last. Returns its number. */
uint32_t gcc_label_here(void);
#define LABEL_FORMAT ".LDL%u"

/* Its group of sections; or null. */
const char *gcc_function_group(void);

void hook_instruction(const MachineInstruction *instruction);

/* GCC may have put the function's cold part in a section of its own. This ends either. */
void hook_end_part(void);

/* Returns assembly that is to follow the function, for free(). */
char *hook_end_function(void);

#ifdef __cplusplus
}

namespace footpath
{
void read_machine_code();
void print_tables();
} // namespace footpath
#endif
