/* Only a debugger can have this processor stop after each instruction. So no thread steps, and no code is decoded. */
#include "arch/arch.h"

bool arch_is_stepping(const void *context)
{
    (void)context;
    return false;
}

void arch_set_stepping(void *context, bool is_on)
{
    (void)context;
    (void)is_on;
}

/* NOLINTBEGIN(readability-non-const-parameter): other processors write them. */
size_t arch_last_accesses(const void *context, uintptr_t start, uintptr_t addresses[ARCH_MOST_LAST_ACCESSES])
{
    (void)context;
    (void)start;
    (void)addresses;
    return 0;
}

InstructionKind arch_next_instruction(const void *context, uintptr_t *address)
{
    (void)context;
    (void)address;
    return INSTRUCTION_UNSTEPPABLE;
}
/* NOLINTEND(readability-non-const-parameter) */
