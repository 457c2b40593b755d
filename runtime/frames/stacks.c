#include "frames/stacks.h"

#include "system.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>

extern void *__libc_stack_end;

static const uintptr_t largest_stack = UINT64_C(4) << 30;

/* A thread's stack ends at a guard page, which is mapped. One that the program has given it may have none. */
static bool is_guard(uintptr_t page)
{
    uint8_t is_resident = 0;
    return SYSTEM(mincore, page, PAGE_BYTES, &is_resident) != -ENOMEM;
}

/* glibc puts a thread's storage at the top of its stack. Only the first thread's is elsewhere. */
OwnStack stack_of_thread(uint32_t thread_id, uint32_t process_id)
{
    const uintptr_t high = thread_id == process_id ? (uintptr_t)__libc_stack_end : (uintptr_t)&footpath2_thread;
    return (OwnStack){high, high, false};
}

/* The first thread's stack would grow if it were probed, and the kernel keeps other mappings out of its limit. */
static void find_low_end(OwnStack *own)
{
    if (own->high == (uintptr_t)__libc_stack_end) {
        struct rlimit limit = {largest_stack, largest_stack};
        SYSTEM(prlimit64, 0, RLIMIT_STACK, NULL, &limit);
        own->low = own->high - (limit.rlim_cur < largest_stack ? limit.rlim_cur : largest_stack);
        return;
    }
    if (own->is_whole)
        return;
    uintptr_t low = page_of(own->high);
    const bool can_ask = !can_be_read((const void *)-(uintptr_t)PAGE_BYTES, 1);
    while (can_ask && own->high - low < largest_stack && can_be_read((const void *)(low - page_bytes()), 1))
        low -= page_bytes();
    own->low = is_guard(low - page_bytes()) ? low : own->high;
    own->is_whole = true;
}

StackRole stack_role(OwnStack *own, uintptr_t address)
{
    stack_t signals = {NULL, 0, 0};
    SYSTEM(sigaltstack, NULL, &signals);
    if (address - (uintptr_t)signals.ss_sp < signals.ss_size)
        return STACK_FOR_SIGNALS;
    if (address < own->low && own->high - address < largest_stack)
        find_low_end(own);
    return address >= own->low && address <= own->high ? STACK_OWN : STACK_OTHER;
}
