#include "abi/files.h"
#include "arch/arch.h"
#include "system.h"

/* The distance from the thread pointer up to footpath2_thread. */
static size_t word_offset(void)
{
    size_t offset = 0;
    __asm__("adrp %0, :gottprel:footpath2_thread\n\tldr %0, [%0, #:gottprel_lo12:footpath2_thread]" : "=r"(offset));
    return offset;
}

static void set_thread_pointer(const void *pointer)
{
    __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
}

bool arch_borrow_storage(void)
{
    uintptr_t thread_pointer = 0;
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(thread_pointer));
    uint8_t *block = thread_pointer ? NULL : map_private(NULL, word_offset() + 2 * (size_t)PAGE_BYTES);
    if (block)
        set_thread_pointer(block + PAGE_BYTES);
    return block;
}

void arch_return_storage(void)
{
    set_thread_pointer(NULL);
}
