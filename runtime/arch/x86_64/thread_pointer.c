#include "abi/files.h"
#include "arch/arch.h"
#include "system.h"

#include <asm/prctl.h>

/* The distance from the thread pointer down to footpath2_thread. */
static long word_offset(void)
{
    long offset = 0;
    __asm__("movq footpath2_thread@gottpoff(%%rip), %0" : "=r"(offset));
    return offset;
}

bool arch_borrow_storage(void)
{
    uint64_t thread_pointer = 0;
    SYSTEM(arch_prctl, ARCH_GET_FS, &thread_pointer);
    uint8_t *block = thread_pointer ? NULL : map_private(NULL, (size_t)-word_offset() + 2 * (size_t)PAGE_BYTES);
    if (!block)
        return false;
    uint8_t *pointer = block + PAGE_BYTES - word_offset();
    *(uint8_t **)pointer = pointer; /* The thread pointer's first word points at itself. */
    return !SYSTEM(arch_prctl, ARCH_SET_FS, pointer);
}

void arch_return_storage(void)
{
    SYSTEM(arch_prctl, ARCH_SET_FS, 0);
}
