/* Only arch.h includes this. */
#pragma once

#include <linux/audit.h>
#include <sys/syscall.h>

enum { ARCH_VECTOR_BYTES = 2688, ARCH_FORK_CALL = SYS_fork };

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

static inline uint64_t arch_read_cycles(void)
{
    uint32_t low = 0, high = 0;
    __asm__ volatile("lfence\n\trdtsc\n\tlfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

static inline uint64_t arch_read_event(uint32_t counter)
{
    uint32_t low = 0, high = 0;
    __asm__ volatile("lfence\n\trdpmc\n\tlfence" : "=a"(low), "=d"(high) : "c"(counter) : "memory");
    return (uint64_t)high << 32 | low;
}
