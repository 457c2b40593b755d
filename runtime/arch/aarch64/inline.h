/* Only arch.h includes this. */
#pragma once

#include <linux/audit.h>

enum {
    ARCH_VECTOR_BYTES = 32 * 16 + 16,
    ARCH_FORK_CALL = -2, /* There is only clone. */
    ARCH_VFORK_CALL = -2,
    ARCH_CAN_STEP = false,
};

#define ARCH_AUDIT_NUMBER AUDIT_ARCH_AARCH64

/* NOLINTBEGIN(readability-non-const-parameter): the assembly writes them. */
static inline void arch_add(uint64_t *word, int64_t amount)
{
    __atomic_fetch_add(word, (uint64_t)amount, __ATOMIC_RELAXED);
}

static inline void arch_increment(uint64_t *word)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    arch_add(word, 1);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void arch_store_stack_pointer(uintptr_t *place)
{
    __asm__ volatile("mov x16, sp\n\tstr x16, %0" : "=m"(*place) : : "x16", "memory");
}
/* NOLINTEND(readability-non-const-parameter) */

static inline void arch_breakpoint(void)
{
    __asm__ volatile("brk #0");
}
