/* Only arch.h includes this. */
#pragma once

#include <linux/audit.h>
#include <sys/syscall.h>

enum { ARCH_VECTOR_BYTES = 2688, ARCH_FORK_CALL = SYS_fork, ARCH_VFORK_CALL = SYS_vfork, ARCH_CAN_STEP = true };

#define ARCH_AUDIT_NUMBER AUDIT_ARCH_X86_64

/* NOLINTBEGIN(readability-non-const-parameter): the assembly writes them. */
static inline void arch_increment(uint64_t *word)
{
    __asm__ volatile("incq %0" : "+m"(*word) : : "memory");
}

static inline void arch_add(uint64_t *word, int64_t amount)
{
    __asm__ volatile("addq %1, %0" : "+m"(*word) : "r"(amount));
}

static inline void arch_store_stack_pointer(uintptr_t *place)
{
    __asm__ volatile("mov %%rsp, %0" : "=m"(*place) : : "memory");
}
/* NOLINTEND(readability-non-const-parameter) */

static inline void arch_breakpoint(void)
{
    __asm__ volatile("int3");
}
